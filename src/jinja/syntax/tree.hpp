#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "core/value.hpp"
#include "jinja/failure.hpp"
#include "jinja/operators.hpp"

namespace tactile::jinja {

struct Arguments;
struct Filter;
struct Template;

/// A variable's name, numbered within its Program.
using Symbol = std::uint32_t;

/// A stretch of a template's source.
struct Place {
  const Template* in = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] Position position() const;
  [[nodiscard]] std::string_view text() const;
  /// An error here, with the source line and a caret as its detail.
  [[nodiscard]] Error error(std::string message) const;
};

/// Thrown while compiling, and caught by the Program.
struct SyntaxError {
  Place place;
  std::string message;
};

struct Expression {
  enum class Kind : std::uint8_t {
    constant,  // value
    variable,  // symbol
    list,      // operands
    map,       // operands: key, value, key, value...; or, with the shape in `value`, the values alone
    member,    // operands: object, key
    slice,     // operands: object, start, stop, step
    call,      // operands: callee, arguments...
    filter,    // operands: input, arguments...
    test,      // operands: input, arguments...
    negation,  // operands: one
    sign,      // operands: one; operators: add or subtract
    conjunction,
    disjunction,
    binary,      // operands: two; operators: one
    comparison,  // operands: n; operators: n - 1
    concatenation,
    conditional,  // operands: condition, then, else
    captured,     // the text of the enclosing `set` or `filter` block
  };

  Kind kind = Kind::constant;
  Place place;
  Value value;
  Symbol symbol = 0;
  Site site = 0;
  const Filter* filter = nullptr;
  std::vector<Expression> operands;
  std::vector<Operator> operators;
  /// The names of the last arguments. "*" and "**" spread a list and a mapping.
  std::vector<std::string> keywords;
  /// Of a filter or test whose arguments are all constants.
  std::shared_ptr<const Arguments> fixed_arguments;
  std::size_t height = 0;
};

/// The outer variables that a loop's or a macro's body may read.
struct FreeVariables {
  /// In order.
  std::vector<Symbol> symbols;
  /// It runs a template or a block that is chosen at run time, which may read any.
  bool all = false;

  [[nodiscard]] bool names(Symbol symbol) const { return std::ranges::binary_search(symbols, symbol); }
};

struct Statement;
using Body = std::vector<Statement>;

struct Statement {
  enum class Kind : std::uint8_t {
    text,          // place
    print,         // expressions: one; bodies: that of a `filter` block
    discard,       // expressions: one
    branch,        // expressions: conditions; bodies: one each, then the `else`
    loop,          // expressions: target, sequence, [condition]; bodies: body, else
    assign,        // expressions: target, value; bodies: that of a `set` block
    with,          // expressions: target, value, target, value...; bodies: one
    macro,         // symbol, parameters; expressions: defaults of the last ones; bodies: one
    call_block,    // expressions: the call; bodies: one, holding the macro `caller`
    block,         // bodies: one, holding its text as a macro
    extends,       // expressions: name; templates, if the name is constant
    include,       // the same, or with a list of names
    include_glob,  // expressions: pattern; templates
    import,        // expressions: name; symbol
    import_from,   // expressions: name, then pairs of exported name and local name
    break_loop,
    continue_loop,
    return_value,  // expressions: one
  };

  Kind kind = Kind::text;
  Place place;
  std::vector<Expression> expressions;
  std::vector<Body> bodies;
  Symbol symbol = 0;
  std::vector<Symbol> parameters;
  std::vector<std::string_view> parameter_names;
  bool ignore_missing = false;
  /// Of a block: it is `scoped`.
  bool with_context = false;
  bool recursive = false;
  /// Of a macro: it has a `return`, and so gives a value in place of its text.
  bool returns = false;
  /// It prints, and comes after an `extends`, which silences it.
  bool after_extends = false;

  // Filled in by linking.
  std::vector<const Template*> templates;
  FreeVariables free;
  Site site = 0;
  /// The macro reads `varargs` or `kwargs`.
  bool takes_extras = false;
  /// The loop reads `loop`, or the scoped block may.
  bool counts = false;
  /// Why an iteration depends on the others. Null if it doesn't.
  const char* whole_because = nullptr;
  /// The loop calls `rejected`, and so visits the objects that were set aside too.
  bool sees_rejected = false;
};

struct Template {
  std::string source;
  Position where;
  Body body;
  /// Each as a macro. That of a `required` block has no body.
  std::map<std::string_view, const Statement*> blocks;
  bool extends = false;
  /// It defines macros and nothing else, so one import serves all.
  bool only_macros = false;
};

inline std::string_view Place::text() const { return {in->source.data() + begin, end - begin}; }

}  // namespace tactile::jinja

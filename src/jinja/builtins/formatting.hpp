#pragma once

#include <optional>

#include "jinja/arguments.hpp"

/// Python's two kinds of format string.
namespace tactile::jinja {

class Machine;

/// How one value is laid out: `[[fill]align][sign][#][width][grouping][.precision][type]`. 0 is "not given".
struct FieldFormat {
  Value fill = " ";
  char align = 0;
  char sign = 0;
  bool alternate = false;
  std::int64_t width = 0;
  char grouping = 0;
  /// Of an integer, the least number of digits.
  std::optional<std::int64_t> precision;
  char type = 0;
};

Value format_string(const Value& string, const FieldFormat& format);
/// The type is one of `b`, `o`, `d`, `x` and `X`.
Value format_integer(const Value& number, const FieldFormat& format);
/// The type is one of `e`, `f` and `g` in either case, `%`, or none.
Value format_real(const Value& number, const FieldFormat& format);
/// The character with that code.
Value format_character(const Value& code, const FieldFormat& format);

/// `pattern % values`. A list is several values.
Value format_with_percent(const Value& pattern, const Value& values);
/// `pattern.format(arguments)`.
Value format_with_braces(Machine& machine, const Value& pattern, const Arguments& arguments);

}  // namespace tactile::jinja

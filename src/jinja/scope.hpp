#pragma once

#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>

#include "jinja/dynamic.hpp"
#include "jinja/syntax/vocabulary.hpp"

namespace tactile::jinja {

struct Scope;
using ScopePointer = boost::intrusive_ptr<Scope>;

/// One level of variables. The Machine copies a shared scope before it sets anything in it,
/// so holding a pointer is holding a snapshot.
struct Scope : boost::intrusive_ref_counter<Scope, boost::thread_unsafe_counter> {
  static constexpr std::size_t kUsualVariables = 4;

  explicit Scope(ScopePointer outer) : parent(std::move(outer)) {}

  struct Variable {
    Symbol symbol;
    /// A macro is kept as its definition, and meets its scope on lookup. So no scope owns itself.
    const Statement* macro;
    Value value;
  };

  ScopePointer parent;
  boost::container::small_vector<Variable, kUsualVariables> variables;
};

inline ScopePointer child_of(ScopePointer parent) { return new Scope(std::move(parent)); }

/// The variable's value, or none if no scope sets it.
std::optional<Value> lookup(const ScopePointer& scope, Symbol symbol);

/// The same without the outer levels, which are those of a template that imports it `with context`.
std::optional<Value> exported(const ScopePointer& module, Symbol symbol);

/// Those that any level sets.
std::vector<std::string_view> variable_names(const ScopePointer& scope, const Vocabulary& vocabulary);

/// Whether code that reads only `variables` would see no difference between the scopes.
bool same_variables(const FreeVariables& variables, const ScopePointer& a, const ScopePointer& b);

/// Pins every editable value that can be reached through `variables`.
void pin_variables(const FreeVariables& variables, const ScopePointer& scope, Site site);

class Macro final : public Dynamic {
 public:
  Macro(const Statement& statement, ScopePointer closure)
      : definition(statement), scope(std::move(closure)) {}
  [[nodiscard]] std::string_view type_name() const override { return "macro"; }
  Value call(Machine& machine, const Arguments& arguments) const override;
  [[nodiscard]] Value attribute(Machine& machine, std::string_view name) const override;
  [[nodiscard]] bool identical(const Object& other) const override;

  const Statement& definition;
  const ScopePointer scope;
};

/// What `import` gives.
class Module final : public Dynamic {
 public:
  explicit Module(ScopePointer exports) : scope(std::move(exports)) {}
  [[nodiscard]] std::string_view type_name() const override { return "module"; }
  [[nodiscard]] Value attribute(Machine& machine, std::string_view name) const override;
  [[nodiscard]] bool identical(const Object& other) const override;

  const ScopePointer scope;
};

}  // namespace tactile::jinja

#include "jinja/scope.hpp"

#include <algorithm>

#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// Those of one level, which for a module are its exports.
FreeVariables own_variables(const Scope& scope) {
  FreeVariables own;
  for (const Scope::Variable& variable : scope.variables) own.symbols.push_back(variable.symbol);
  std::ranges::sort(own.symbols);
  return own;
}

/// The macros that a walk is inside of. They may call each other in a circle.
using OpenMacros = boost::container::small_vector<std::pair<const Statement*, const Scope*>, 8>;

bool enter(OpenMacros& open, const Macro& macro) {
  const std::pair<const Statement*, const Scope*> entry{&macro.definition, macro.scope.get()};
  if (std::ranges::count(open, entry) > 0) return false;
  open.push_back(entry);
  return true;
}

/// Whether `holds` is true of each symbol among `variables`.
template <typename Predicate>
bool for_all(const FreeVariables& variables, const ScopePointer& scope, const Predicate& holds) {
  if (!variables.all) return std::ranges::all_of(variables.symbols, holds);
  for (const Scope* level = scope.get(); level != nullptr; level = level->parent.get()) {
    if (!std::ranges::all_of(level->variables, holds, &Scope::Variable::symbol)) return false;
  }
  return true;
}

bool same(const FreeVariables& variables, const ScopePointer& a, const ScopePointer& b, OpenMacros& open) {
  const auto same_value = [&](Symbol symbol) {
    const std::optional<Value> x = lookup(a, symbol);
    const std::optional<Value> y = lookup(b, symbol);
    if (!x || !y) return !x && !y;
    const auto* first = x->as<Macro>();
    const auto* second = y->as<Macro>();
    if (first == nullptr || second == nullptr) return identical(*x, *y);
    return &first->definition == &second->definition &&
           (!enter(open, *first) || same(first->definition.free, first->scope, second->scope, open));
  };
  return a == b ||
         (for_all(variables, a, same_value) && (!variables.all || for_all(variables, b, same_value)));
}

class Pinner {
 public:
  explicit Pinner(Site site) : site_(site) {}

  void visit(const FreeVariables& variables, const ScopePointer& scope) {
    for_all(variables, scope, [&](Symbol symbol) {
      if (const std::optional<Value> value = lookup(scope, symbol)) visit(*value);
      return true;
    });
  }

 private:
  void visit(const Value& value) {
    if (value.as_object() == nullptr) {
      if (!pin(value, site_)) return;
      for (const Value& child : value.children()) visit(child);
    } else if (const auto* macro = value.as<Macro>()) {
      if (enter(open_, *macro)) visit(macro->definition.free, macro->scope);
    } else if (const auto* module = value.as<Module>()) {
      visit(own_variables(*module->scope), module->scope);
    } else {
      for (const Value& held : as_dynamic(value)->holdings()) visit(held);
    }
  }

  Site site_;
  OpenMacros open_;
};

}  // namespace

std::optional<Value> lookup(const ScopePointer& scope, Symbol symbol) {
  for (const ScopePointer* level = &scope; *level; level = &(*level)->parent) {
    for (const Scope::Variable& variable : (*level)->variables) {
      if (variable.symbol != symbol) continue;
      return variable.macro == nullptr ? variable.value : Value::make<Macro>(*variable.macro, *level);
    }
  }
  return std::nullopt;
}

std::optional<Value> exported(const ScopePointer& module, Symbol symbol) {
  if (std::ranges::count(module->variables, symbol, &Scope::Variable::symbol) == 0) return std::nullopt;
  return lookup(module, symbol);
}

std::vector<std::string_view> variable_names(const ScopePointer& scope, const Vocabulary& vocabulary) {
  std::vector<std::string_view> names;
  for (const auto& [name, symbol] : vocabulary.symbols()) {
    if (lookup(scope, symbol)) names.push_back(name);
  }
  return names;
}

bool same_variables(const FreeVariables& variables, const ScopePointer& a, const ScopePointer& b) {
  OpenMacros open;
  return same(variables, a, b, open);
}

void pin_variables(const FreeVariables& variables, const ScopePointer& scope, Site site) {
  Pinner(site).visit(variables, scope);
}

Value Macro::call(Machine& machine, const Arguments& arguments) const {
  return machine.capture_macro(*this, arguments);
}

Value Macro::attribute(Machine& /*machine*/, std::string_view name) const {
  if (name == "name") return definition.place.text();
  if (name == "super") return lookup(scope, Vocabulary::kSuper).value_or(Value());
  if (name != "arguments") return {};
  std::vector<Value> names(definition.parameter_names.begin(), definition.parameter_names.end());
  return Value::list(names);
}

bool Macro::identical(const Object& other) const {
  const auto* macro = dynamic_cast<const Macro*>(&other);
  return macro != nullptr && &definition == &macro->definition &&
         same_variables(definition.free, scope, macro->scope);
}

Value Module::attribute(Machine& machine, std::string_view name) const {
  const auto& symbols = machine.program().vocabulary().symbols();
  const auto symbol = symbols.find(name);
  return symbol == symbols.end() ? Value() : exported(scope, symbol->second).value_or(Value());
}

bool Module::identical(const Object& other) const {
  const auto* module = dynamic_cast<const Module*>(&other);
  if (module == nullptr) return false;
  const FreeVariables exports = own_variables(*scope);
  return exports.symbols == own_variables(*module->scope).symbols &&
         same_variables(exports, scope, module->scope);
}

}  // namespace tactile::jinja

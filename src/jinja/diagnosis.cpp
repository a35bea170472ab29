#include "core/spelling.hpp"
#include "jinja/machine.hpp"

namespace tactile::jinja {
namespace {

using Kind = Expression::Kind;

/// Whether evaluating it again has no effect.
bool is_path(const Expression& expression) {
  return expression.kind == Kind::variable ||
         (expression.kind == Kind::member && expression.operands[1].kind == Kind::constant &&
          is_path(expression.operands[0]));
}

}  // namespace

Error Machine::error_at(const Place& place, const Call& call, std::string message) {
  Error error = place.error(std::move(message));
  error.detail += call.describe();
  return error;
}

Error Machine::describe(const Failure& failure) const {
  Error error = error_at(place_ == nullptr ? Place() : *place_, *call_, failure.message);
  if (callee_ == nullptr) return error;
  const bool is_call = callee_->kind == Kind::call;
  const std::string_view name = is_call ? callee_->operands[0].place.text() : callee_->filter->name;
  return name == "fail" ? error : error.within("{}", name);
}

void Machine::raise_undefined(const Expression& expression) {
  const std::string hint = hint_for(expression);
  place_ = &expression.place;
  raise("'{}' is undefined{}", expression.place.text(), hint);
}

std::string Machine::hint_for(const Expression& path) {
  if (!is_path(path)) return "";
  if (path.kind == Kind::variable) {
    std::vector<std::string_view> names = variable_names(scope_, program_.vocabulary());
    // One that is set, to a missing field, is no typo.
    if (std::ranges::count(names, path.place.text()) > 0) return "";
    names.insert(names.end(), program_.global_names().begin(), program_.global_names().end());
    return did_you_mean(path.place.text(), names);
  }
  const Value object = evaluate(path.operands[0]);
  if (object.is_undefined()) return hint_for(path.operands[0]);
  const auto* module = object.as<Module>();
  const auto* space = object.as<Namespace>();
  std::vector<std::string_view> names;
  if (module != nullptr) names = variable_names(module->scope, program_.vocabulary());
  for (const Value& key : (space == nullptr ? object : space->members).keys())
    names.push_back(key.as_string());
  return did_you_mean(path.operands[1].value.as_string(), names);
}

}  // namespace tactile::jinja

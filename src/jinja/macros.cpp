#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {

void Machine::run_macro(const Macro& macro, const Arguments& arguments, const Value& caller) {
  const Statement& definition = macro.definition;
  if (definition.bodies.empty()) raise("no template fills the required block '{}'", definition.place.text());
  ScopePointer outer = std::exchange(scope_, open_scope(macro.scope));
  const std::size_t count = definition.parameters.size();
  boost::container::small_vector<Value, 6> values(count);
  if (definition.takes_extras) {
    without_extras(definition, arguments).bind_into({values.data(), count}, definition.parameter_names, 0);
  } else {
    arguments.bind_into({values.data(), count}, definition.parameter_names, 0);
  }
  callee_ = nullptr;

  const std::size_t first_default = count - definition.expressions.size();
  nested(&definition, [&] {
    for (std::size_t i = 0; i < count; ++i) {
      const auto names_it = [&](const auto& named) { return named.first == definition.parameter_names[i]; };
      if (i >= first_default && i >= arguments.positional.size() &&
          std::ranges::none_of(arguments.named, names_it)) {
        values[i] = evaluate(definition.expressions[i - first_default]);
      }
      set(definition.parameters[i], std::move(values[i]));
    }
    if (!caller.is_undefined()) set(Vocabulary::kCaller, caller);
    execute(definition.bodies[0]);
  });
  close_scope(std::move(outer));
}

Arguments Machine::without_extras(const Statement& macro, Arguments arguments) {
  auto& [positional, named] = arguments;
  if (macro.free.names(Vocabulary::kVarargs)) {
    const auto extra = positional.begin() + std::min(positional.size(), macro.parameters.size());
    set(Vocabulary::kVarargs, editable_list({extra, positional.end()}));
    positional.erase(extra, positional.end());
  }
  if (macro.free.names(Vocabulary::kKwargs)) {
    const auto is_extra = [&](const auto& argument) {
      return std::ranges::count(macro.parameter_names, argument.first) == 0;
    };
    std::vector<std::pair<Value, Value>> extra;
    std::ranges::copy_if(named, std::back_inserter(extra), is_extra);
    set(Vocabulary::kKwargs, editable(Value::map(extra)));
    named.erase(std::remove_if(named.begin(), named.end(), is_extra), named.end());
  }
  return arguments;
}

Value Machine::capture_macro(const Macro& macro, const Arguments& arguments) {
  Value text = capture([&] { run_macro(macro, arguments); });
  return macro.definition.returns ? std::exchange(returned_, std::nullopt).value_or(nullptr) : text;
}

void Machine::call_block(const Statement& statement) {
  Arguments arguments;
  Value macro;
  call_or_find_macro(statement.expressions[0], arguments, macro);
  if (macro.is_undefined()) raise("'call' needs a macro");
  if (macro.as<Macro>()->definition.returns) raise("'call' needs a macro with no 'return'");
  run_macro(*macro.as<Macro>(), arguments, Value::make<Macro>(statement.bodies[0][0], scope_));
}

}  // namespace tactile::jinja

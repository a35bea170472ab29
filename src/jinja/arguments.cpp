#include "jinja/arguments.hpp"

#include "jinja/dynamic.hpp"
#include "jinja/text.hpp"

namespace tactile::jinja {

void Arguments::bind_into(std::span<Value> values, std::span<const std::string_view> names,
                          std::size_t required) const {
  if (positional.size() > names.size()) {
    raise("takes at most {} arguments, but got {}", names.size(), positional.size());
  }
  for (std::size_t i = 0; i < positional.size(); ++i) values[i] = positional[i];
  for (const auto& [name, value] : named) {
    const auto at = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
    if (at == names.size()) raise("has no argument '{}'", name);
    if (at < positional.size()) raise("got argument '{}' twice", name);
    values[at] = value;
  }
  for (std::size_t i = positional.size(); i < required; ++i) {
    if (std::ranges::none_of(named, [&](const auto& given) { return given.first == names[i]; })) {
      raise("needs argument '{}'", names[i]);
    }
  }
}

std::int64_t integer_argument(const Value& argument, std::string_view name,
                              std::optional<std::int64_t> fallback) {
  if (argument.is_int()) return argument.as_int();
  if (argument.is_bool()) return static_cast<int>(argument.as_bool());
  if (argument.is_undefined() && fallback) return *fallback;
  blame(argument, "'{}' must be an integer, not {}", name, type_name(argument));
}

std::size_t positive_argument(const Value& argument, std::string_view name,
                              std::optional<std::int64_t> fallback) {
  const std::int64_t number = integer_argument(argument, name, fallback);
  if (number < 1) blame(argument, "'{}' must be 1 or more", name);
  return number;
}

std::string_view string_argument(const Value& argument, std::string_view name) {
  if (!argument.is_string()) blame(argument, "'{}' must be a string, not {}", name, type_name(argument));
  return argument.as_string();
}

bool identical(const Arguments& a, const Arguments& b) {
  const auto same_value = [](const Value& x, const Value& y) { return identical(x, y); };
  const auto same_named = [](const auto& x, const auto& y) {
    return x.first == y.first && identical(x.second, y.second);
  };
  return std::ranges::equal(a.positional, b.positional, same_value) &&
         std::ranges::equal(a.named, b.named, same_named);
}

}  // namespace tactile::jinja

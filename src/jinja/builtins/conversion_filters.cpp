#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/text.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

Value or_default(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [fallback, boolean] = arguments.bind(0, "default_value", "boolean");
  if (truth(boolean) ? truth(input) : !input.is_undefined()) return input;
  return arguments.positional.empty() && fallback.is_undefined() ? "" : fallback;
}

Value string(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return to_text(freeze(input));
}

Value attr(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [name] = arguments.bind(1, "name");
  string_argument(name, "name");
  return input.is_map() ? Value() : member(machine, input, name);
}

/// A typo in an annotation must not switch a protection off, so any other word is an error.
Value boolean(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [fallback] = arguments.bind(0, "default");
  if (!is_given(input)) return fallback.is_undefined() ? false : fallback;
  const Value word = change_case(to_text(input), Case::lower);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  return fall_back(input, fallback, "true, yes, on, 1, false, no, off or 0");
}

Value ternary(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [yes, no, neither] = arguments.bind(2, "true_val", "false_val", "none_val");
  if (input.is_null() && is_given(neither)) return neither;
  return truth(input) ? yes : no;
}

/// Helm's also refuses none and an empty string.
template <bool AsHelm>
Value mandatory(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [given] = arguments.bind(0, "msg");
  if (AsHelm ? is_given(input) && input != "" : !input.is_undefined()) return input;
  Text message;
  message.print(is_given(given) ? given : "the value is missing");
  std::string shown = message.string();
  for (auto span = message.spans().rbegin(); span != message.spans().rend(); ++span) {
    shown.replace(span->begin, span->end - span->begin, "…");
  }
  throw Failure{std::move(shown), source_of(input)};
}

constexpr std::array kFilters = {
    Filter{"attr", attr, Filter::Tracking::untouched},
    Filter{"bool", boolean},
    Filter{"d", or_default, Filter::Tracking::untouched},
    Filter{"default", or_default, Filter::Tracking::untouched},
    Filter{"mandatory", mandatory<false>, Filter::Tracking::untouched},
    Filter{"required", mandatory<true>, Filter::Tracking::untouched},
    Filter{"string", string},
    Filter{"ternary", ternary, Filter::Tracking::untouched},
};

}  // namespace

Value fall_back(const Value& input, const Value& fallback, std::string_view expected) {
  if (fallback.is_undefined()) blame(input, "the value is not {}", expected);
  return fallback;
}

std::span<const Filter> conversion_filters() { return kFilters; }

}  // namespace tactile::jinja

#include <charconv>
#include <cmath>

#include "core/encoding.hpp"
#include "core/json.hpp"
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

template <typename Number>
bool parse_number(std::string_view text, Number& number) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

Value integer(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [fallback] = arguments.bind(0, "default");
  if (input.is_int()) return input;
  if (input.is_bool()) return static_cast<int>(input.as_bool());
  const Value digits = strip(input, {}, true, true);
  if (std::int64_t exact = 0; parse_number(digits.as_string(), exact))
    return Value(exact).with_origin(source_of(input));
  double real = input.as_real();
  if ((input.is_real() || parse_number(digits.as_string(), real)) && std::abs(real) < 0x1p63) {
    return Value(static_cast<std::int64_t>(real)).with_origin(source_of(input));
  }
  return fallback.is_undefined() ? 0 : fallback;
}

Value b64encode(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return derive_text(input, base64_encode(to_text(input).as_string()));
}

Value b64decode(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const auto bytes = base64_decode(to_text(input).as_string());
  if (!bytes) throw Failure{bytes.error().message, source_of(input)};
  return derive_text(input, *bytes);
}

Value hash(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  if (arguments.bind(1, "algorithm")[0] != "sha256") raise("the algorithm must be 'sha256'");
  return sha256(to_text(input).as_string());
}

Value json(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  if (input.is_undefined()) raise("the value is undefined");
  const Value data = freeze(input);
  return derive_text(data, to_json(data));
}

constexpr std::array kFilters = {
    Filter{"b64decode", b64decode},
    Filter{"b64encode", b64encode},
    Filter{"d", or_default, Filter::Tracking::untouched},
    Filter{"default", or_default, Filter::Tracking::untouched},
    Filter{"hash", hash},
    Filter{"int", integer},
    Filter{"string", string},
    Filter{"to_json", json},
};

}  // namespace

std::span<const Filter> conversion_filters() { return kFilters; }

}  // namespace tactile::jinja

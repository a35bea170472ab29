#include <charconv>
#include <cmath>

#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/formatting.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/operators.hpp"
#include "jinja/text.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// The text of a number as `from_chars` reads it: no white space around it, no `+`, and no `_` between
/// digits.
std::string bare_number(const Value& string, bool (*is_part)(char)) {
  const Value trimmed = strip(string, {}, true, true);
  std::string_view text = trimmed.as_string();
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string bare;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '_' || i == 0 || i + 1 == text.size() || !is_part(text[i - 1]) || !is_part(text[i + 1]))
      bare += text[i];
  }
  return bare;
}

std::optional<std::int64_t> parse_integer(const Value& string, std::int64_t base) {
  std::string text = bare_number(string, is_alnum);
  const std::size_t start = text.starts_with('-') ? 1 : 0;
  if (text.size() > start + 2 && text[start] == '0' && is_alnum(text[start + 2])) {
    const char letter = static_cast<char>(text[start + 1] | 0x20);
    const int named = letter == 'x' ? 16 : (letter == 'o' ? 8 : (letter == 'b' ? 2 : 0));
    if (named != 0 && (base == 0 || base == named)) {
      base = named;
      text.erase(start, 2);
    }
  }
  if (base == 0) base = 10;
  if (base < 2 || base > 36) return std::nullopt;
  std::int64_t number = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), number, static_cast<int>(base));
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

std::optional<double> real_of(const Value& input) {
  if (input.is_number() || input.is_bool()) return to_number(input).as_real();
  const std::string text = bare_number(input, is_digit);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

Value integer(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [fallback, base] = arguments.bind(0, "default", "base");
  if (input.is_int()) return input;
  if (const auto exact = parse_integer(input, integer_argument(base, "base", 10))) {
    return Value(*exact).with_origin(source_of(input));
  }
  if (const auto real = real_of(input); real && std::abs(*real) < 0x1p63) {
    return Value(static_cast<std::int64_t>(*real)).with_origin(source_of(input));
  }
  return fallback.is_undefined() ? 0 : fallback;
}

Value real(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [fallback] = arguments.bind(0, "default");
  if (const auto number = real_of(input)) return Value(*number).with_origin(source_of(input));
  return fallback.is_undefined() ? 0.0 : fallback;
}

Value absolute(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const Value number = to_number(input);
  return std::signbit(number.as_real()) ? apply(Operator::multiply, number, -1) : number;
}

/// To the nearest, and from halfway to the even one.
Value round_to_nearest(const Value& number, int digits) {
  const double value = number.as_real();
  if (digits >= 0) {
    return number.is_int() ? number : *real_of(format_real(value, {.precision = digits, .type = 'f'}));
  }
  const double unit = std::pow(10.0, -digits);
  if (number.is_real())
    return std::isfinite(value) ? std::copysign(value - std::remainder(value, unit), value) : value;
  if (digits < -18) return 0;
  const auto step = static_cast<std::int64_t>(unit);
  const std::int64_t below = apply(Operator::floor_divide, number, step).as_int();
  const std::int64_t twice_rest = 2 * apply(Operator::modulo, number, step).as_int();
  return apply(Operator::multiply,
               below + (twice_rest > step || (twice_rest == step && below % 2 != 0) ? 1 : 0), step);
}

Value round(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [precision, method] = arguments.bind(0, "precision", "method");
  const Value number = to_number(input);
  const auto digits =
      static_cast<int>(std::clamp<std::int64_t>(integer_argument(precision, "precision", 0), -308, 308));
  if (method.is_undefined() || method == "common")
    return round_to_nearest(number, digits).with_origin(number.origin());
  if (method != "ceil" && method != "floor") raise("'method' must be 'common', 'ceil' or 'floor'");
  const double scale = std::pow(10.0, digits);
  const double scaled = number.as_real() * scale;
  if (!std::isfinite(scaled)) blame(input, "the number is too large to round");
  // Adding zero turns a negative zero into zero.
  return Value(((method == "ceil" ? std::ceil(scaled) : std::floor(scaled)) + 0.0) / scale)
      .with_origin(number.origin());
}

Value filesizeformat(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const bool binary = truth(arguments.bind(0, "binary")[0]);
  const auto bytes = real_of(input);
  if (!bytes) blame(input, "the value is not a number");
  const double base = binary ? 1024 : 1000;
  if (*bytes < base)
    return derive_text(input, fmt::format("{:.0f} Byte{}", std::trunc(*bytes) + 0.0, *bytes == 1 ? "" : "s"));
  std::string_view prefixes = binary ? "KMGTPEZY" : "kMGTPEZY";
  double unit = base * base;
  for (; *bytes >= unit && prefixes.size() > 1; unit *= base) prefixes.remove_prefix(1);
  return derive_text(input,
                     fmt::format("{:.1f} {}{}B", base * *bytes / unit, prefixes[0], binary ? "i" : ""));
}

constexpr std::array kFilters = {
    Filter{"abs", absolute}, Filter{"filesizeformat", filesizeformat},
    Filter{"float", real},   Filter{"int", integer},
    Filter{"round", round},
};

}  // namespace

std::span<const Filter> number_filters() { return kFilters; }

}  // namespace tactile::jinja

#include <re2/re2.h>

#include <cmath>

#include "core/duration.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/text.hpp"

namespace tactile::jinja {
namespace {

/// Up to here, a float holds every whole number.
constexpr double kLargestExact = 0x1p53;

/// Empty for what is neither a string nor a number.
std::string text_of(const Value& input) {
  return std::string(input.is_number() ? to_text(input).as_string() : input.as_string());
}

/// Rounds up, since HAProxy reads 0 as "no limit". A float's error in the last digits doesn't count.
Value whole(const Value& input, double amount) {
  const double nearest = std::round(amount);
  const double rounded = std::abs(amount - nearest) <= nearest * 1e-15 ? nearest : std::ceil(amount);
  return Value(static_cast<std::int64_t>(rounded)).with_origin(source_of(input));
}

template <int UnitInMilliseconds>
Value duration(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [fallback] = arguments.bind(0, "default");
  std::string text = text_of(input);
  if (text.find_first_not_of("0123456789.") == std::string::npos) text += 's';
  const double milliseconds = parse_milliseconds(text, true);
  if (milliseconds <= kLargestExact) return whole(input, milliseconds / UnitInMilliseconds);
  return fall_back(input, fallback, "a duration such as 30, 500ms, 1m30s or 7d");
}

/// 1 for k, 2 for M and so on; 0 for none.
int power_of(const std::string& prefix) {
  return prefix.empty()
             ? 0
             : 1 + static_cast<int>(std::string_view("kmgtpe").find(static_cast<char>(prefix[0] | 0x20)));
}

Value human_to_bytes(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  static const RE2 kSize(R"((?i)(\d+(?:\.\d+)?) ?(?:([kmgtp])i?)?b?)", RE2::Latin1);
  const auto [fallback] = arguments.bind(0, "default");
  double count = 0;
  std::string prefix;
  if (RE2::FullMatch(text_of(input), kSize, &count, &prefix)) {
    const double bytes = std::ldexp(count, 10 * power_of(prefix));
    if (bytes <= kLargestExact) return whole(input, bytes);
  }
  return fall_back(input, fallback, "a size such as 512, 8k, 10m or 1.5GiB");
}

Value quantity(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  static const RE2 kQuantity(
      R"(([-+]?(?:\d+\.?\d*|\.\d+))(?:([KMGTPE])i|([kMGTPE])|([mun])|([eE][-+]?\d+))?)");
  const auto [fallback] = arguments.bind(0, "default");
  std::string digits;
  std::string binary;
  std::string large;
  std::string small;
  std::string exponent;
  if (RE2::FullMatch(text_of(input), kQuantity, &digits, &binary, &large, &small, &exponent)) {
    // As an exponent, a decimal prefix adds no error of its own.
    if (!large.empty()) exponent = fmt::format("e{}", 3 * power_of(large));
    if (!small.empty()) exponent = fmt::format("e-{}", 3 * (1 + std::string_view("mun").find(small)));
    const double amount =
        std::ldexp(std::strtod((digits + exponent).c_str(), nullptr), 10 * power_of(binary));
    if (std::abs(amount) < 0x1p63) {
      return (amount == std::trunc(amount) ? Value(static_cast<std::int64_t>(amount)) : Value(amount))
          .with_origin(source_of(input));
    }
  }
  return fall_back(input, fallback, "a quantity such as 250m, 1.5 or 64Mi");
}

constexpr std::array kFilters = {
    Filter{"human_to_bytes", human_to_bytes},
    Filter{"milliseconds", duration<1>},
    Filter{"quantity", quantity},
    Filter{"seconds", duration<1000>},
};

}  // namespace

std::span<const Filter> unit_filters() { return kFilters; }

}  // namespace tactile::jinja

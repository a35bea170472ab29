#include "core/yaml_scalar.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "core/sharing.hpp"

namespace tactile {
namespace {

bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, text) != words.end();
}

template <typename T, typename... Base>
std::optional<T> read_all(std::string_view text, Base... base) {
  T number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base...);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

std::optional<std::uint64_t> read_magnitude(std::string_view digits) {
  if (digits.size() < 2 || digits[0] != '0') return read_all<std::uint64_t>(digits, 10);
  const char prefix = digits[1];
  if (prefix == 'x' || prefix == 'X') return read_all<std::uint64_t>(digits.substr(2), 16);
  if (prefix == 'b' || prefix == 'B') return read_all<std::uint64_t>(digits.substr(2), 2);
  return read_all<std::uint64_t>(digits.substr(prefix == 'o' || prefix == 'O' ? 2 : 1), 8);
}

/// Undefined if `text` is no number.
Value read_number(std::string_view text) {
  static constexpr std::string_view kStarts = "+-.0123456789";
  if (kStarts.find(text[0]) == std::string_view::npos) return {};
  const bool negative = text[0] == '-';
  std::string digits(text.substr(negative || text[0] == '+' ? 1 : 0));
  std::erase(digits, '_');
  if (digits.empty() || kStarts.find(digits[0], 2) == std::string_view::npos) return {};

  const auto magnitude = read_magnitude(digits);
  if (magnitude &&
      *magnitude <= std::uint64_t{std::numeric_limits<std::int64_t>::max()} + (negative ? 1 : 0)) {
    return negative ? 0 - *magnitude : *magnitude;
  }
  const auto real = magnitude ? static_cast<double>(*magnitude) : read_all<double>(digits);
  if (!real) return {};
  const double number = negative ? -*real : *real;
  if (*real < 0x1p63 && std::trunc(number) == number) return static_cast<std::int64_t>(number);
  return number;
}

}  // namespace

Result<Value> resolve_plain_scalar(std::string_view text) {
  if (text.size() <= 5) {
    if (is_one_of(text, {"", "~", "null", "Null", "NULL"})) return Value(nullptr);
    if (is_one_of(text, {"true", "True", "TRUE", "y", "Y", "yes", "Yes", "YES", "on", "On", "ON"})) {
      return Value(true);
    }
    if (is_one_of(text, {"false", "False", "FALSE", "n", "N", "no", "No", "NO", "off", "Off", "OFF"})) {
      return Value(false);
    }
    const std::string_view magnitude = text.substr(text[0] == '-' || text[0] == '+' ? 1 : 0);
    if (is_one_of(magnitude, {".inf", ".Inf", ".INF"}) || is_one_of(text, {".nan", ".NaN", ".NAN"})) {
      return fail("Kubernetes has no number {}: quote it to make it a string", text);
    }
  }
  Value number = read_number(text);
  return number.is_undefined() ? sharing::string(text) : number;
}

}  // namespace tactile

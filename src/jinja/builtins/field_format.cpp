#include <charconv>
#include <cmath>
#include <cstdio>

#include "jinja/builtins/formatting.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/text.hpp"

namespace tactile::jinja {
namespace {

constexpr std::int64_t kMostDigits = 1000;

int digits_wanted(const FieldFormat& format, int fallback) {
  if (format.precision > kMostDigits) raise("the precision is more than {} digits", kMostDigits);
  return static_cast<int>(format.precision.value_or(fallback));
}

/// Separates groups of digits, with zeros before them up to `width`.
std::string grouped(std::string_view digits, char separator, std::size_t group, std::int64_t width) {
  check_text_size(std::max<std::int64_t>(width, 0));
  std::string reversed;
  for (std::size_t i = 0; i < digits.size() || std::ssize(reversed) < width; ++i) {
    if (i > 0 && i % group == 0) reversed += separator;
    reversed += i < digits.size() ? digits[digits.size() - 1 - i] : '0';
  }
  std::ranges::reverse(reversed);
  return reversed;
}

/// `digits` are those before the point, and `rest` is all after them.
Value lay_out(const Value& number, bool negative, std::string prefix, std::string digits,
              std::string_view rest, const FieldFormat& format) {
  if (negative || format.sign == '+' || format.sign == ' ') prefix.insert(0, 1, negative ? '-' : format.sign);
  const std::int64_t width = format.width - std::ssize(prefix);
  if (format.grouping != 0 && !digits.empty()) {
    const bool is_decimal = std::string_view("boxX").find(format.type) == std::string_view::npos;
    const bool zeros = format.align == '=' && format.fill == "0";
    digits = grouped(digits, format.grouping, is_decimal ? 3 : 4, zeros ? width - std::ssize(rest) : 0);
  }
  digits += rest;
  if (format.align != '=' || prefix.empty()) {
    const char align = format.align == 0 || format.align == '=' ? '>' : format.align;
    return justify(derive_text(number, prefix + digits), align, format.width, format.fill);
  }
  return join({derive_text(number, prefix), justify(derive_text(number, digits), '>', width, format.fill)},
              {});
}

/// C and Python agree on these, and fmt doesn't.
std::string printed(double number, char type, int precision, bool alternate) {
  std::array<char, kMostDigits + 400> buffer;
  const std::string pattern = fmt::format("%{}.*{}", alternate ? "#" : "", type);
  return {buffer.data(), static_cast<std::size_t>(std::snprintf(buffer.data(), buffer.size(), pattern.c_str(),
                                                                precision, number))};
}

/// With no type, a float keeps a digit after its point, or else gets an exponent.
std::string printed_without_type(double number, const FieldFormat& format) {
  if (!format.precision || !std::isfinite(number)) return real_text(number);
  const int precision = std::max(digits_wanted(format, 0), 1);
  std::string text = printed(number, 'g', precision, format.alternate);
  if (text.find('e') != std::string::npos) return text;
  const std::size_t point = std::min(text.find('.'), text.size());
  if (point < static_cast<std::size_t>(precision) || (text[0] == '0' && number != 0)) {
    return point == text.size() ? text + ".0" : text;
  }
  text = printed(number, 'e', precision - 1, format.alternate);
  if (format.alternate || precision == 1) return text;
  const std::size_t exponent = text.find('e');
  const std::size_t last = text.find_last_not_of('0', exponent - 1);
  return text.substr(0, text[last] == '.' ? last : last + 1) + text.substr(exponent);
}

}  // namespace

Value format_string(const Value& string, const FieldFormat& format) {
  const Value shown = format.precision
                          ? slice_text(string, 0, skip_characters(string.as_string(), 0, *format.precision))
                          : string;
  return justify(shown, format.align == 0 ? '<' : format.align, format.width, format.fill);
}

Value format_integer(const Value& number, const FieldFormat& format) {
  const std::int64_t value = number.as_int();
  const int base = std::array{2, 8, 10, 16, 16}[std::string_view("bodxX").find(format.type)];
  const std::uint64_t magnitude = value < 0 ? -static_cast<std::uint64_t>(value) : value;
  std::array<char, 64> buffer{};
  std::string digits(buffer.data(), std::to_chars(buffer.begin(), buffer.end(), magnitude, base).ptr);
  if (format.type == 'X') digits = change_case(digits, Case::upper).as_string();
  digits.insert(0, std::max<std::int64_t>(digits_wanted(format, 0) - std::ssize(digits), 0), '0');
  std::string prefix = format.alternate && base != 10 ? std::string{'0', format.type} : "";
  return lay_out(number, value < 0, std::move(prefix), std::move(digits), "", format);
}

Value format_real(const Value& number, const FieldFormat& format) {
  const double magnitude = std::abs(number.as_real());
  std::string text;
  if (format.type == 0) {
    text = printed_without_type(magnitude, format);
  } else if (format.type == '%') {
    text = printed(magnitude * 100, 'f', digits_wanted(format, 6), format.alternate) + '%';
  } else {
    text = printed(magnitude, format.type, digits_wanted(format, 6), format.alternate);
  }
  const std::size_t whole = std::ranges::find_if_not(text, is_digit) - text.begin();
  const bool negative = std::signbit(number.as_real()) && !std::isnan(magnitude);
  return lay_out(number, negative, "", text.substr(0, whole), std::string_view(text).substr(whole), format);
}

Value format_character(const Value& code, const FieldFormat& format) {
  const std::int64_t value = integer_argument(code, "the character's code");
  if (value < 0 || value > 0x10FFFF) blame(code, "no character has that code");
  const char align = format.align == 0 || format.align == '=' ? '>' : format.align;
  return justify(derive_text(code, encode_character(value)), align, format.width, format.fill);
}

}  // namespace tactile::jinja

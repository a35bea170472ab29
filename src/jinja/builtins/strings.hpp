#pragma once

#include <vector>

#include "jinja/arguments.hpp"

/// What string filters, methods and tests share. Each keeps track of outside text.
namespace tactile::jinja {

constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_alpha(char c) { return is_lower(c) || is_upper(c); }
constexpr bool is_alnum(char c) { return is_alpha(c) || is_digit(c); }
constexpr bool is_ascii(char c) { return (c & 0x80) == 0; }
/// Where words are told apart, all that isn't ASCII counts as a letter.
constexpr bool is_word_part(char c) { return is_alnum(c) || c == '_' || !is_ascii(c); }
/// What a URL never needs to escape.
constexpr bool is_unreserved(char c) { return is_alnum(c) || c == '-' || c == '.' || c == '_' || c == '~'; }

enum class Case : std::uint8_t {
  lower,
  upper,
  swapped,
  /// A capital at the start.
  sentence,
  /// A capital after anything but a letter.
  title,
  /// A capital after white space, a hyphen or an opening bracket.
  heading,
};

Value change_case(const Value& string, Case wanted);
/// Whether `string` has letters, and all are as `wanted`.
bool has_case(const Value& string, Case wanted);
/// Removes `characters`, by default white space.
Value strip(const Value& string, const Value& characters, bool left, bool right);
/// Replaces the first `count`, or all if that is negative.
Value replace(const Value& string, const Value& old, const Value& replacement, std::int64_t count);
Value join(const std::vector<Value>& items, const Value& separator);
/// Takes the arguments of Python's `split`.
Value split(const Value& string, const Arguments& arguments, bool from_right);
std::vector<Value> split_lines(const Value& string, bool keep_ends = false);
/// Fills `string` up to `width` characters. `align` is '<', '>' or '^'.
Value justify(const Value& string, char align, std::int64_t width, const Value& fill);
/// The same in the middle, as Python's `center` rounds.
Value center(const Value& string, std::int64_t width, const Value& fill);
/// Breaks one line into lines of at most `width` characters.
std::vector<Value> wrap_line(const Value& line, std::size_t width, bool break_words, bool break_on_hyphens);
/// The byte that a `%` and two hexadecimal digits at the start of `text` stand for.
std::optional<char> percent_escape(std::string_view text);

}  // namespace tactile::jinja

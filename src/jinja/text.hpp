#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"
#include "jinja/failure.hpp"

namespace tactile::jinja {

/// Set in the origin of outside text that a filter has quoted. A part of that text loses it.
inline constexpr Origin kQuoted = Origin{1} << 31;

/// Fails if a text would be too long.
void check_text_size(std::size_t bytes);

/// Builds a string, and remembers which of its parts are outside text.
class Text {
 public:
  void append(std::string_view text, Origin origin = kAuthor) {
    const std::size_t end = string_.size() + text.size();
    if (end > kMaxTextBytes) check_text_size(end);
    if (origin != kAuthor) mark_outside(string_.size(), end, origin);
    string_ += text;
  }
  /// Keeps its memory.
  void clear() {
    string_.clear();
    spans_.clear();
  }
  /// Appends the bytes [begin, end) of a string.
  void append_slice(const Value& string, std::size_t begin, std::size_t end);
  /// Appends a value as `{{ value }}` prints it.
  void print(const Value& value);
  /// Appends a value as it prints inside a list.
  void print_literal(const Value& value);
  void repeat(const Value& string, std::int64_t times);

  [[nodiscard]] const std::string& string() const { return string_; }
  [[nodiscard]] std::span<const OutsideSpan> spans() const { return {spans_.data(), spans_.size()}; }
  [[nodiscard]] Value finish() const { return Value::mixed_string(string_, spans()); }
  /// The same for an edit of `input`, so that outside text of which nothing is left still counts.
  [[nodiscard]] Value finish_edit_of(const Value& input) const;

 private:
  void mark_outside(std::size_t begin, std::size_t end, Origin origin);

  std::string string_;
  boost::container::small_vector<OutsideSpan, 4> spans_;
};

/// The string that printing `value` gives.
Value to_text(const Value& value);
Value slice_text(const Value& string, std::size_t begin, std::size_t end);
/// The first outside source of anything in `value`, without kQuoted.
Origin source_of(const Value& value);
/// Text computed from `input` in a way that loses its parts: outside text if any of `input` is.
Value derive_text(const Value& input, std::string_view text);
/// A float as Python prints it.
std::string real_text(double number);

/// Fails, and names the source of `culprit` as the cause. The message must not quote it: it may be secret.
template <typename... Args>
[[noreturn]] void blame(const Value& culprit, fmt::format_string<Args...> message, Args&&... args) {
  throw Failure{fmt::format(message, std::forward<Args>(args)...), source_of(culprit)};
}

// Lengths and positions that templates see count UTF-8 characters.
std::size_t count_characters(std::string_view text);
/// The byte offset that lies `characters` after the offset `from`, or else the end.
std::size_t skip_characters(std::string_view text, std::size_t from, std::size_t characters);
/// The offset of the character that ends at the offset `end`, which is not 0.
std::size_t previous_character(std::string_view text, std::size_t end);
std::string encode_character(char32_t code);
/// The code of the well-formed character that is all of `bytes`.
char32_t decode_character(std::string_view bytes);

}  // namespace tactile::jinja

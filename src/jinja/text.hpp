#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/value.hpp"

namespace tactile::jinja {

/// Builds a string, and remembers which of its parts are outside text.
class Text {
 public:
  void append(std::string_view text, Origin origin = kAuthor);
  /// Keeps its memory.
  void clear() {
    string_.clear();
    spans_.clear();
  }
  /// Appends the bytes [begin, end) of a string.
  void append_slice(const Value& string, std::size_t begin, std::size_t end);
  /// Appends a value as `{{ value }}` prints it.
  void print(const Value& value);

  [[nodiscard]] const std::string& string() const { return string_; }
  [[nodiscard]] const std::vector<OutsideSpan>& spans() const { return spans_; }
  [[nodiscard]] Value finish() const { return Value::mixed_string(string_, spans_); }

 private:
  void print_literal(const Value& value);
  void mark_outside(std::size_t begin, std::size_t end, Origin origin);

  std::string string_;
  std::vector<OutsideSpan> spans_;
};

/// The string that printing `value` gives.
Value to_text(const Value& value);
Value slice_text(const Value& string, std::size_t begin, std::size_t end);
/// The first outside source of anything in `value`.
Origin source_of(const Value& value);
/// Text computed from `input` in a way that loses its parts: outside text if any of `input` is.
Value derive_text(const Value& input, std::string_view text);
/// The byte offset of each UTF-8 character, and of the end.
std::vector<std::size_t> character_offsets(std::string_view text);

}  // namespace tactile::jinja

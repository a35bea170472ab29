#pragma once

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/file_delta.hpp"

/// Lines and words, as HAProxy reads them.
namespace tactile::haproxy {

using Chunk = FileSet::Chunks::value_type;

/// A line in a FileSet, valid until its chunk changes. Places sort in the order of their file.
struct Place {
  const Chunk* chunk = nullptr;
  std::uint32_t byte = 0;
  std::uint32_t line = 0;

  /// Without the newline.
  [[nodiscard]] std::string_view text() const {
    const std::string_view rest = std::string_view(chunk->second).substr(byte);
    return rest.substr(0, rest.find('\n'));
  }
  [[nodiscard]] bool terminated() const { return byte + text().size() < chunk->second.size(); }
  [[nodiscard]] OutputLine in(std::string_view path) const {
    return {std::string(path), std::string(chunk->first), static_cast<int>(line)};
  }

  bool operator==(const Place&) const = default;
  std::strong_ordering operator<=>(const Place& other) const {
    const auto order = chunk == other.chunk ? std::strong_ordering::equal : *this <=> other.chunk->first;
    return order == 0 ? byte <=> other.byte : order;
  }
  /// Against a chunk's key.
  std::strong_ordering operator<=>(const SharedText& key) const { return chunk->first <=> key; }
};

inline const Chunk kFirstChunk;
/// Sorts no later than any real place.
inline const Place kFirstPlace{&kFirstChunk};

template <typename Visit>
void for_each_line(const Chunk& chunk, const Visit& visit) {
  for (Place place{&chunk}; place.byte < chunk.second.size(); ++place.line) {
    visit(place);
    place.byte += place.text().size() + 1;
  }
}

using Words = std::vector<std::string>;

/// Stands in a word for a `$` that HAProxy would expand from its environment.
inline constexpr char kVariableMark = '\x01';

struct SplitLine {
  /// With quotes and escapes resolved and the comment dropped; as far as they could be read.
  Words words;
  /// Empty if there is none.
  std::string_view error;
};

SplitLine split_config_line(std::string_view line);

/// The pieces between any of the `separators`, without the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);
std::string join(std::span<const std::string> words, char separator);
/// Words in one string, and back.
inline std::string pack(const Words& words) { return join(words, '\0'); }
Words unpack(std::string_view packed);
/// The runs of letters, digits, `_`, `.` and `-`.
std::vector<std::string_view> tokens(std::string_view text);
/// Whether HAProxy takes it as the name of a section or a server.
bool is_name(std::string_view text);
/// One argument of a runtime command. It can't hold a line break.
std::string escape_argument(std::string_view text);

/// Empty past the end.
inline std::string_view word_at(const Words& words, std::size_t index) {
  return index < words.size() ? std::string_view(words[index]) : std::string_view();
}
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
/// The rest of the line after `label`; empty if there is no such label.
inline std::string_view rest_after(std::string_view text, std::string_view label) {
  const std::size_t at = text.find(label);
  if (at == std::string_view::npos) return {};
  text.remove_prefix(at + label.size());
  return text.substr(0, text.find('\n'));
}
inline bool has_variable(std::string_view word) { return word.find(kVariableMark) != std::string_view::npos; }
inline bool has_word(const Words& words, std::string_view word) {
  return std::ranges::find(words, word) != words.end();
}
inline bool one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

/// The decimal digits that `text` starts with, which are taken off it.
inline std::optional<int> take_number(std::string_view& text) {
  int number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || text.starts_with('-')) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}
inline std::optional<int> to_number(std::string_view text) {
  const auto number = take_number(text);
  return text.empty() ? number : std::nullopt;
}

}  // namespace tactile::haproxy

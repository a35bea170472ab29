#include "jinja/builtins/strings.hpp"
#include "jinja/text.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// Finds the places where Python's `textwrap` may break a line.
class Breaks {
 public:
  Breaks(std::string_view line, bool on_hyphens) : on_hyphens_(on_hyphens) {
    for (std::size_t at = 0; at < line.size(); at = skip_characters(line, at, 1)) letters += line[at];
  }

  /// The end of the word, white space or dash that starts at `begin`.
  [[nodiscard]] std::size_t after(std::size_t begin) const {
    if (const std::size_t dash = dash_length(begin); dash > 0) return begin + dash;
    const bool blank = is_space(letters[begin]);
    std::size_t end = begin + 1;
    for (; end < letters.size() && is_space(letters[end]) == blank && dash_length(end) == 0; ++end) {
      if (joins_words(end)) return end + 1;
    }
    return end;
  }

  /// The first byte of each character, so that offsets here count characters.
  std::string letters;

 private:
  /// An offset before the start wraps around, and so is past the end.
  [[nodiscard]] char at(std::size_t i) const { return i < letters.size() ? letters[i] : ' '; }
  [[nodiscard]] bool is_letter(std::size_t i) const { return is_word_part(at(i)) && !is_digit(at(i)); }

  /// Of two or more hyphens between words.
  [[nodiscard]] std::size_t dash_length(std::size_t begin) const {
    if (!on_hyphens_ || at(begin) != '-') return 0;
    const char before = at(begin - 1);
    if (!is_word_part(before) && std::string_view("!\"'&.,?").find(before) == std::string_view::npos)
      return 0;
    std::size_t end = begin;
    while (at(end) == '-') ++end;
    return end - begin >= 2 && is_word_part(at(end)) ? end - begin : 0;
  }

  [[nodiscard]] bool joins_words(std::size_t i) const {
    return on_hyphens_ && at(i) == '-' && is_letter(i - 1) && is_letter(i - (at(i - 2) == '-' ? 3 : 2)) &&
           is_letter(i + 1) && is_letter(i + (at(i + 2) == '-' ? 3 : 2));
  }

  bool on_hyphens_;
};

/// How much of a long word goes on this line, given the start of it that fits.
std::size_t cut_word(std::string_view fitting, bool on_hyphens) {
  const std::size_t hyphen = on_hyphens ? fitting.rfind('-') : std::string_view::npos;
  return hyphen != std::string_view::npos && fitting.find_first_not_of('-') < hyphen ? hyphen + 1
                                                                                     : fitting.size();
}

}  // namespace

std::vector<Value> wrap_line(const Value& line, std::size_t width, bool break_words, bool break_on_hyphens) {
  const std::string_view text = line.as_string();
  const Breaks breaks(text, break_on_hyphens);
  const std::string_view letters = breaks.letters;
  std::vector<Value> lines;
  // The next piece is [at, piece_end), and the last one taken starts at `last`.
  std::size_t at = 0;
  std::size_t piece_end = letters.empty() ? 0 : breaks.after(0);
  std::size_t last = 0;
  const auto take_up_to = [&](std::size_t end) {
    last = std::exchange(at, end);
    if (at == piece_end && at < letters.size()) piece_end = breaks.after(at);
  };
  for (std::size_t byte = 0, counted = 0; at < letters.size();) {
    if (!lines.empty() && is_space(letters[at])) take_up_to(piece_end);
    const std::size_t begin = last = at;
    while (at < letters.size() && piece_end - begin <= width) take_up_to(piece_end);
    if (piece_end - at > width && break_words && at - begin < width) {
      take_up_to(at + cut_word(letters.substr(at, width - (at - begin)), break_on_hyphens));
    } else if (at == begin) {
      take_up_to(piece_end);
    }
    const std::size_t end = last < at && is_space(letters[last]) ? last : at;
    byte = skip_characters(text, byte, begin - std::exchange(counted, begin));
    if (end > begin) push(lines, slice_text(line, byte, skip_characters(text, byte, end - begin)));
  }
  return lines;
}

}  // namespace tactile::jinja

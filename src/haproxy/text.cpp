#include "haproxy/text.hpp"

#include <cctype>

namespace tactile::haproxy {
namespace {

constexpr std::size_t kMaxWords = 64;

bool is_token_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '.' || c == '-';
}

/// Takes what follows a backslash off `rest`. A sequence that means nothing leaves the backslash.
std::optional<char> take_escape(std::string_view& rest, bool in_quotes) {
  const char next = rest.empty() ? '\0' : rest[0];
  if (next == 'x') {
    unsigned char code = 0;
    if (rest.size() < 3 || std::from_chars(&rest[1], &rest[1] + 2, code, 16).ptr != &rest[1] + 2) return {};
    rest.remove_prefix(3);
    return static_cast<char>(code);
  }
  constexpr std::string_view kWritten = " \\#'\"tnr$";
  constexpr std::string_view kMeant = " \\#'\"\t\n\r$";
  const std::size_t index = kWritten.find(next);
  if (index == std::string_view::npos || (next == '$' && !in_quotes)) return '\\';
  rest.remove_prefix(1);
  return kMeant[index];
}

}  // namespace

SplitLine split_config_line(std::string_view line) {
  SplitLine result;
  if (line.find('\0') != std::string_view::npos) result.error = "the line holds a NUL byte";
  line = line.substr(0, line.find('\r'));
  char quote = '\0';
  bool in_word = false;
  while (!line.empty()) {
    const char c = line[0];
    line.remove_prefix(1);
    if (quote == '\0' && c == '#') break;
    if (quote == '\0' && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) result.words.emplace_back();
    in_word = true;
    std::string& word = result.words.back();
    if ((c == '"' || c == '\'') && (quote == '\0' || quote == c)) {
      quote = quote == c ? '\0' : c;
    } else if (c == '\\' && quote != '\'') {
      const auto escaped = take_escape(line, quote == '"');
      if (!escaped) result.error = "\\x needs two hexadecimal digits";
      word += escaped.value_or(c);
    } else {
      word += c == '$' && quote == '"' ? kVariableMark : c;
    }
  }
  if (quote != '\0') result.error = "a quote is not closed";
  if (result.words.size() > kMaxWords) result.error = "the line has more than 64 words";
  return result;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, text.find_first_of(separators));
    if (!piece.empty()) pieces.push_back(piece);
    text.remove_prefix(std::min(text.size(), piece.size() + 1));
  }
  return pieces;
}

std::string join(std::span<const std::string> words, char separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

Words unpack(std::string_view packed) {
  Words words(1);
  for (const char c : packed) {
    if (c == '\0') {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  return words;
}

std::vector<std::string_view> tokens(std::string_view text) {
  std::vector<std::string_view> found;
  for (auto end = text.begin(); end != text.end();) {
    const auto begin = std::find_if(end, text.end(), is_token_character);
    end = std::find_if_not(begin, text.end(), is_token_character);
    if (begin != end) found.emplace_back(begin, end);
  }
  return found;
}

bool is_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) { return is_token_character(c) || c == ':'; });
}

std::string escape_argument(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\\' || c == ';' || c == ' ' || c == '\t' || c == '<') escaped += '\\';
    escaped += c;
  }
  return escaped;
}

}  // namespace tactile::haproxy

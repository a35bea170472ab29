#include "render/output/escaping.hpp"

#include <algorithm>
#include <utility>

#include "core/file_delta.hpp"
#include "jinja/failure.hpp"
#include "jinja/text.hpp"

namespace tactile::render {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
using Complaint = std::optional<std::string>;

constexpr bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\n'; }
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7f'; }

std::string describe(char c) {
  if (c == ' ') return "a space";
  if (c == '\n') return "a line break";
  return is_control(c) ? fmt::format("the control character 0x{:02x}", static_cast<int>(c))
                       : fmt::format("`{}`", c);
}

/// The control characters and some more, by byte.
using Forbidden = std::array<bool, 256>;

consteval Forbidden controls_and(std::string_view more, bool allow_tab = false) {
  Forbidden table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const auto c = static_cast<char>(i);
    table[i] = (is_control(c) && !(allow_tab && c == '\t')) || more.find(c) != kNone;
  }
  return table;
}

constexpr Forbidden kInWords = controls_and(" \"'\\#$%(),{}@");
constexpr Forbidden kInCrtLists = controls_and(" []#");
constexpr Forbidden kInKeys = controls_and(" ");
constexpr Forbidden kInText = controls_and("", true);
constexpr Forbidden kInQuotes = controls_and("%", true);

Complaint forbid(std::string_view value, const Forbidden& forbidden) {
  const auto* found = std::ranges::find_if(value, [&](unsigned char c) { return forbidden[c]; });
  return found == value.end() ? Complaint() : "holds " + describe(*found);
}

constexpr std::size_t kLongestKeyword = std::string_view("unless").size();

/// Words that end a list of arguments or steer a condition, even in quotes.
Complaint forbid_keyword(std::string_view word) {
  if (word.empty()) return "is empty, and so drops a word";
  if (word.size() > kLongestKeyword) return std::nullopt;
  constexpr std::array<std::string_view, 7> kKeywords = {"if", "unless", "or", "||", "!", "{", "}"};
  return std::ranges::count(kKeywords, word) == 0 ? Complaint() : fmt::format("makes the word `{}`", word);
}

/// Outside text at [begin, end) of `text`.
struct Occurrence {
  std::string_view text;
  std::size_t begin;
  std::size_t end;

  [[nodiscard]] std::string_view value() const { return text.substr(begin, end - begin); }
  [[nodiscard]] bool starts_word() const { return begin == 0 || is_blank(text[begin - 1]); }
  /// The word around it, cut short where it is too long to be a keyword.
  [[nodiscard]] std::string_view word() const {
    std::size_t from = begin;
    std::size_t to = end;
    while (to - from <= kLongestKeyword && from > 0 && !is_blank(text[from - 1])) --from;
    while (to - from <= kLongestKeyword && to < text.size() && !is_blank(text[to])) ++to;
    return text.substr(from, to - from);
  }
};

/// Whether it passes `check_word` wherever it stands, as most text does.
bool is_harmless_word(std::string_view value) {
  static constexpr Forbidden kInKeywords = controls_and("ifunlessor|!");
  if (value.empty() || value[0] == '-' || value[0] == '.' || value[0] == '!') return false;
  bool forbidden = false;
  bool may_make_keyword = true;
  for (const unsigned char c : value) {
    forbidden |= kInWords[c];
    may_make_keyword &= kInKeywords[c];
  }
  return !forbidden && !may_make_keyword;
}

Complaint check_word(const Occurrence& at, const Forbidden& forbidden) {
  if (Complaint complaint = forbid(at.value(), forbidden)) return complaint;
  if (at.starts_word() &&
      (at.value().starts_with('-') || at.value().starts_with('.') || at.value().starts_with('!')))
    return "starts a word with " + describe(at.value()[0]);
  return forbid_keyword(at.word());
}

/// Whether `value` is still as `quote` made it. A later filter may have cut or replaced its quotes.
bool is_quoted(std::string_view value) {
  while (value.starts_with('\'')) {
    const std::size_t close = value.find('\'', 1);
    if (close == kNone) return false;
    value.remove_prefix(close + 1);
    if (value.empty()) return true;
    if (value.starts_with("\\'")) value.remove_prefix(2);
  }
  return false;
}

/// What the line has held up to some place in a text. It only moves on, so many spans in one long line cost
/// no more than its length.
class LineSoFar {
 public:
  explicit LineSoFar(std::string_view text) : text_(text) {}

  const LineSoFar& at(std::size_t place) {
    if (const std::size_t line_break = text_.substr(read_, place - read_).rfind('\n'); line_break != kNone) {
      read_ += line_break + 1;
      line_ = {};
    }
    for (; read_ < place; ++read_) take(text_[read_]);
    return *this;
  }

  /// From the first word on.
  [[nodiscard]] std::string_view words() const {
    return line_.first_word == kNone ? "" : text_.substr(line_.first_word, read_ - line_.first_word);
  }
  [[nodiscard]] bool is_past_first_word() const { return line_.past_first_word; }
  /// HAProxy removes quotes before it reads a word's insides, so they protect only at the top level.
  [[nodiscard]] Complaint objection_to_quotes() const {
    if (line_.quote != '\0') return "is quoted inside other quotes";
    return line_.parentheses > 0 ? "is quoted inside parentheses, where quotes don't protect it"
                                 : Complaint();
  }

 private:
  struct Line {
    std::size_t first_word = kNone;
    bool past_first_word = false;
    bool escaped = false;
    char quote = '\0';
    int parentheses = 0;
  };

  void take(char c) {
    if (!is_blank(c)) line_.first_word = std::min(line_.first_word, read_);
    line_.past_first_word |= is_blank(c) && line_.first_word != kNone;
    if (std::exchange(line_.escaped, false)) return;
    if (c == '\\' && line_.quote != '\'') {
      line_.escaped = true;
    } else if (line_.quote == '\0' && (c == '\'' || c == '"')) {
      line_.quote = c;
    } else if (c == line_.quote) {
      line_.quote = '\0';
    } else if (line_.quote == '\0' && is_blank(c)) {
      line_.parentheses = 0;
    } else {
      line_.parentheses += static_cast<int>(c == '(') - static_cast<int>(c == ')');
    }
  }

  std::string_view text_;
  std::size_t read_ = 0;
  Line line_;
};

Complaint check_map(const Occurrence& at, const LineSoFar& line) {
  // A line that starts with a certificate is a crt-list's, in which every word means something.
  if (line.words().starts_with(kCertificatesFolder)) return check_word(at, kInCrtLists);
  if (line.is_past_first_word()) return forbid(at.value(), kInText);
  if (line.words().empty() && at.value().starts_with('#')) return "starts a key with `#`";
  return at.word().empty() ? "is empty, and so drops a key" : forbid(at.value(), kInKeys);
}

}  // namespace

Value quote(const Value& string, bool log_format) {
  if ((string.origin() & kQuoted) != 0) return string;
  const std::string_view text = string.as_string();
  const Origin source = jinja::source_of(string);

  jinja::Text parts;
  parts.print(string);
  for (const OutsideSpan& span : parts.spans()) {
    Complaint complaint =
        forbid(text.substr(span.begin, span.end - span.begin), log_format ? kInText : kInQuotes);
    if (!complaint) complaint = forbid_keyword(text);
    if (!complaint && text.size() == 2 && text[0] == '-' && std::isdigit(text[1]) == 0)
      complaint = "reads as a flag";
    if (complaint) throw jinja::Failure{"outside text " + *complaint, span.origin};
  }

  std::string quoted = "'";
  for (const char c : text) {
    if (c == '\'') {
      quoted += R"('\'')";
    } else {
      quoted.append(log_format && c == '%' ? 2 : 1, c);
    }
  }
  return Value(quoted + "'").with_origin(source == kAuthor ? kAuthor : source | kQuoted);
}

bool changes_rules(Syntax syntax, std::string_view before) {
  if (syntax == Syntax::none) return false;
  LineSoFar line(before);
  line.at(before.size());
  return syntax == Syntax::map ? !line.words().empty() : line.objection_to_quotes().has_value();
}

std::optional<Violation> check_escaping(Syntax syntax, std::string_view text,
                                        std::span<const OutsideSpan> spans, std::size_t begin,
                                        std::size_t end) {
  if (syntax == Syntax::none) return std::nullopt;
  LineSoFar line(text.substr(begin, end - begin));
  for (auto span = std::ranges::lower_bound(spans, begin, {}, &OutsideSpan::end);
       span != spans.end() && span->begin <= end; ++span) {
    const Occurrence at{text.substr(begin, end - begin), std::max<std::size_t>(span->begin, begin) - begin,
                        std::min<std::size_t>(span->end, end) - begin};
    if (at.begin == at.end && span->begin != span->end) continue;  // It only touches these bounds.
    if (syntax == Syntax::config && is_harmless_word(at.value())) continue;
    Complaint complaint;
    if (syntax == Syntax::map) {
      complaint = check_map(at, line.at(at.begin));
    } else if ((span->origin & kQuoted) != 0 && is_quoted(at.value())) {
      complaint = line.at(at.begin).objection_to_quotes();
    } else {
      complaint = check_word(at, kInWords);
    }
    if (complaint) return Violation{begin + at.begin, span->origin, "outside text " + *complaint};
  }
  return std::nullopt;
}

}  // namespace tactile::render

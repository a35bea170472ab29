#include "jinja/syntax/lexer.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <charconv>

namespace tactile::jinja {
namespace {

namespace utf = boost::locale::utf;

constexpr std::string_view kSpace = " \t\n\r\f\v";
constexpr std::size_t kNone = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_name_part(char c) { return c == '_' || is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z'); }

class Lexer {
 public:
  explicit Lexer(const Template& source) : template_(source), source_(source.source) {}

  std::vector<Token> run() {
    while (at_ < source_.size()) {
      const std::size_t tag = find_tag();
      add_text(tag);
      if (tag == source_.size()) break;
      const char kind = source_[tag + 1];
      at_ = tag + (peek(tag + 2) == '-' || peek(tag + 2) == '+' ? 3 : 2);
      if (kind == '#') {
        skip_comment(tag);
      } else if (kind == '{' || !add_raw(tag)) {
        add_tag(tag, kind == '%');
      }
    }
    add(Token::Kind::end, source_.size(), source_.size());
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] char peek(std::size_t offset) const {
    return offset < source_.size() ? source_[offset] : '\0';
  }
  [[nodiscard]] Place place(std::size_t begin, std::size_t end) const {
    return {&template_, static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end)};
  }
  [[nodiscard]] re2::StringPiece rest() const { return {source_.data() + at_, source_.size() - at_}; }
  [[noreturn]] void refuse(std::size_t offset, std::string message) const {
    throw SyntaxError{place(offset, offset), std::move(message)};
  }
  void add(Token::Kind kind, std::size_t begin, std::size_t end, Value value = {}) {
    tokens_.push_back({kind, place(begin, end), std::move(value)});
  }
  void skip_space() { at_ = std::min(source_.find_first_not_of(kSpace, at_), source_.size()); }

  [[nodiscard]] std::size_t find_tag() const {
    for (std::size_t brace = source_.find('{', at_); brace != kNone; brace = source_.find('{', brace + 1)) {
      if (const char next = peek(brace + 1); next == '{' || next == '%' || next == '#') return brace;
    }
    return source_.size();
  }

  /// Adds the text up to `tag`, less the white space that the tag strips.
  void add_text(std::size_t tag) {
    const std::string_view text = source_.substr(at_, tag - at_);
    std::size_t size = text.size();
    if (peek(tag + 2) == '-') {
      size = text.find_last_not_of(kSpace) + 1;
    } else if (tag < source_.size() && peek(tag + 1) != '{' && peek(tag + 2) != '+') {
      const std::size_t indent = text.find_last_not_of(" \t") + 1;
      if (at_ + indent == 0 || source_[at_ + indent - 1] == '\n') size = indent;
    }
    if (size > 0) add(Token::Kind::text, at_, at_ + size);
    at_ = tag;
  }

  void trim_after_tag(char control, bool is_block) {
    if (control == '-') {
      skip_space();
    } else if (is_block && control != '+' && peek(at_) == '\n') {
      ++at_;
    }
  }

  void skip_comment(std::size_t tag) {
    const std::size_t close = source_.find("#}", at_);
    if (close == kNone) refuse(tag, "this comment is never closed");
    const char control = close > at_ ? source_[close - 1] : ' ';
    at_ = close + 2;
    trim_after_tag(control, true);
  }

  bool add_raw(std::size_t tag) {
    static const RE2 kOpen(R"(\s*raw\s*(?:-%\}\s*|%\}))");
    static const RE2 kClose(R"((\{%[-+]?\s*endraw\s*[-+]?%\}))");
    re2::StringPiece after = rest();
    if (!RE2::Consume(&after, kOpen)) return false;
    at_ = after.data() - source_.data();
    re2::StringPiece close;
    if (!RE2::PartialMatch(after, kClose, &close)) refuse(tag, "this 'raw' is never closed with 'endraw'");
    add_text(close.data() - source_.data());
    at_ += close.size();
    trim_after_tag(source_[at_ - 3], true);
    return true;
  }

  void add_tag(std::size_t tag, bool is_block) {
    const std::string_view closer = is_block ? "%}" : "}}";
    add(is_block ? Token::Kind::block_begin : Token::Kind::print_begin, tag, at_);
    int open_braces = 0;
    for (skip_space(); at_ < source_.size(); skip_space()) {
      const char c = source_[at_];
      const std::size_t close = at_ + (c == '-' || (is_block && c == '+') ? 1 : 0);
      if ((is_block || open_braces <= 0) && source_.substr(close).starts_with(closer)) {
        add(is_block ? Token::Kind::block_end : Token::Kind::print_end, at_, close + 2);
        at_ = close + 2;
        return trim_after_tag(c, is_block);
      }
      open_braces += static_cast<int>(c == '{') - static_cast<int>(c == '}');
      if (c == '"' || c == '\'') {
        add_string();
      } else if (is_digit(c)) {
        add_number();
      } else if (is_name_part(c)) {
        const std::size_t begin = at_;
        while (is_name_part(peek(at_))) ++at_;
        add(Token::Kind::name, begin, at_);
      } else {
        add_sign();
      }
    }
    refuse(tag, fmt::format("this tag is never closed with '{}'", closer));
  }

  /// Leaves it to the parser to refuse a sign that means nothing.
  void add_sign() {
    const std::size_t begin = at_++;
    const std::string_view pair = source_.substr(begin, 2);
    if (pair == "**" || pair == "//" || pair == "==" || pair == "!=" || pair == "<=" || pair == ">=") ++at_;
    while ((peek(at_) & 0xC0) == 0x80) ++at_;
    add(Token::Kind::sign, begin, at_);
  }

  void add_number() {
    static const RE2 kReal(R"((\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?[eE][-+]?\d+|\.\d+(?:_\d+)*)))");
    static const RE2 kInteger(R"((?i)(0x(?:_?[0-9a-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|\d+(?:_\d+)*))");
    re2::StringPiece after = rest();
    std::string digits;
    // In `ports.0.1`, the digits are two indexes.
    const bool is_real = peek(at_ - 1) != '.' && RE2::Consume(&after, kReal, &digits);
    if (!is_real) RE2::Consume(&after, kInteger, &digits);
    const std::size_t begin = std::exchange(at_, at_ + digits.size());
    std::erase(digits, '_');
    if (is_real) return add(Token::Kind::literal, begin, at_, std::strtod(digits.c_str(), nullptr));

    const std::size_t prefix = digits.size() > 2 && !is_digit(digits[1]) ? 2 : 0;
    const char letter = prefix == 0 ? 'd' : static_cast<char>(digits[1] | 0x20);
    const int base = std::array{10, 16, 8, 2}[std::string_view("dxob").find(letter)];
    std::int64_t number = 0;
    if (std::from_chars(digits.data() + prefix, digits.data() + digits.size(), number, base).ec !=
        std::errc()) {
      refuse(begin, "this integer doesn't fit in 64 bits");
    }
    add(Token::Kind::literal, begin, at_, number);
  }

  void add_string() {
    const std::size_t begin = at_++;
    std::string text;
    while (peek(at_) != source_[begin]) {
      if (at_ >= source_.size()) refuse(begin, "this string is never closed");
      const char c = source_[at_++];
      if (c == '\\') {
        text += read_escape();
      } else {
        text += c;
      }
    }
    add(Token::Kind::literal, begin, ++at_, text);
  }

  std::string read_escape() {
    const char c = peek(at_);
    if (const std::size_t known = std::string_view("ntrfvab\\'\"\n").find(c); known != kNone) {
      ++at_;
      return c == '\n' ? "" : std::string{"\n\t\r\f\v\a\b\\'\""[known]};
    }
    static const RE2 kCode(R"(([0-7]{1,3})|x([[:xdigit:]]{2})|u([[:xdigit:]]{4})|U([[:xdigit:]]{8}))");
    re2::StringPiece after = rest();
    std::array<std::string, 4> forms;
    if (!RE2::Consume(&after, kCode, &forms[0], &forms[1], &forms[2], &forms[3])) {
      if (c == 'x' || c == 'u' || c == 'U') refuse(at_ - 1, "this escape is not a character");
      return "\\";  // As in Python, an unknown escape keeps its backslash.
    }
    const auto code =
        std::stoul(forms[0] + forms[1] + forms[2] + forms[3], nullptr, forms[0].empty() ? 16 : 8);
    if (!utf::is_valid_codepoint(code)) refuse(at_ - 1, "this escape is not a character");
    at_ = after.data() - source_.data();
    std::string character;
    utf::utf_traits<char>::encode(code, std::back_inserter(character));
    return character;
  }

  const Template& template_;
  std::string_view source_;
  std::size_t at_ = 0;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenize(const Template& source) { return Lexer(source).run(); }

}  // namespace tactile::jinja

#include "jinja/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/locale/utf.hpp>
#include <cmath>

#include "jinja/dynamic.hpp"

namespace tactile::jinja {
namespace {

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

/// Parts of quoted text could be put together as something that quoting would have refused.
Origin origin_of_part(Origin origin, bool is_whole) { return is_whole ? origin : origin & ~kQuoted; }

std::string python_quoted(std::string_view text) {
  const bool has_single = text.find('\'') != std::string_view::npos;
  const char quote = has_single && text.find('"') == std::string_view::npos ? '"' : '\'';
  std::string quoted(1, quote);
  for (const char c : text) {
    if (const std::size_t at = std::string_view("\n\r\t").find(c); at != std::string_view::npos) {
      quoted += {'\\', "nrt"[at]};
    } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      quoted += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      if (c == quote || c == '\\') quoted += '\\';
      quoted += c;
    }
  }
  return quoted + quote;
}

}  // namespace

void Text::mark_outside(std::size_t begin, std::size_t end, Origin origin) {
  if (!spans_.empty() && spans_.back().end == begin && spans_.back().origin == origin) {
    spans_.back().end = end;
  } else {
    if (spans_.size() == kMaxListItems) raise("the text has more than {} outside parts", kMaxListItems);
    spans_.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), origin});
  }
}

void Text::append_slice(const Value& string, std::size_t begin, std::size_t end) {
  const std::size_t start = string_.size();
  const std::string_view text = string.as_string();
  append(text.substr(begin, end - begin), origin_of_part(string.origin(), end - begin == text.size()));
  if (string.origin() != kAuthor) return;
  const auto spans = string.outside_spans();
  for (auto span = std::ranges::lower_bound(spans, begin, {}, &OutsideSpan::end);
       span != spans.end() && span->begin <= end; ++span) {
    const std::size_t low = std::max<std::size_t>(span->begin, begin);
    const std::size_t high = std::min<std::size_t>(span->end, end);
    // Empty outside text counts, since a missing word shifts the arguments after it.
    if (low < high || span->begin == span->end || begin == end) {
      mark_outside(start + low - begin, start + high - begin,
                   origin_of_part(span->origin, low == span->begin && high == span->end));
    }
  }
}

void Text::print(const Value& value) {
  if (!value.is_string()) return print_literal(value);
  if (value.origin() != kAuthor || value.outside_spans().empty())
    return append(value.as_string(), value.origin());
  append_slice(value, 0, value.as_string().size());
}

void Text::repeat(const Value& string, std::int64_t times) {
  if (times <= 0) return;
  const std::size_t size = string.as_string().size();
  if (size == 0) return print(string);
  const std::size_t start = string_.size();
  const std::size_t end = start + (size * std::min<std::size_t>(times, kMaxTextBytes + 1));
  check_text_size(end);
  string_.reserve(end);
  print(string);
  if (string.origin() != kAuthor) {
    spans_.back().end = static_cast<std::uint32_t>(end);
  } else if (!string.outside_spans().empty()) {
    while (string_.size() < end) print(string);
  }
  while (string_.size() < end)
    string_.append(string_, start, std::min(string_.size() - start, end - string_.size()));
}

Value Text::finish_edit_of(const Value& input) const {
  return string_.empty() && spans_.empty() ? derive_text(input, "") : finish();
}

void Text::print_literal(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::undefined:
      raise("an undefined value can't be used as text");
    case Value::Kind::null:
      return append("None", value.origin());
    case Value::Kind::boolean:
      return append(value.as_bool() ? "True" : "False", value.origin());
    case Value::Kind::integer:
      return append(fmt::format_int(value.as_int()).c_str(), value.origin());
    case Value::Kind::real:
      return append(real_text(value.as_real()), value.origin());
    case Value::Kind::string:
      return append(python_quoted(value.as_string()), source_of(value));
    case Value::Kind::object:
      if (const Sequence* sequence = as_sequence(value)) return print_literal(sequence->list());
      raise("a {} can't be used as text", type_name(value));
    case Value::Kind::list:
    case Value::Kind::map:
      append(value.is_map() ? "{" : "[", value.origin());
      for (std::size_t i = 0; i < value.children().size(); ++i) {
        if (i > 0) append(", ", value.origin());
        if (value.is_map()) {
          print_literal(value.inherit(value.keys()[i]));
          append(": ", value.origin());
        }
        print_literal(value.inherit(value.children()[i]));
      }
      append(value.is_map() ? "}" : "]", value.origin());
  }
}

Value to_text(const Value& value) {
  if (value.is_string()) return value;
  Text text;
  text.print(value);
  return text.finish();
}

Value slice_text(const Value& string, std::size_t begin, std::size_t end) {
  const std::string_view whole = string.as_string();
  if (end - begin == whole.size()) return string;
  if (string.outside_spans().empty()) return derive_text(string, whole.substr(begin, end - begin));
  Text text;
  text.append_slice(string, begin, end);
  return text.finish();
}

Origin source_of(const Value& value) {
  if (value.origin() != kAuthor) return value.origin() & ~kQuoted;
  if (!value.outside_spans().empty()) return value.outside_spans().front().origin & ~kQuoted;
  for (const auto& part : {value.keys(), value.children()}) {
    for (const Value& child : part) {
      if (const Origin origin = source_of(child); origin != kAuthor) return origin;
    }
  }
  return kAuthor;
}

Value derive_text(const Value& input, std::string_view text) {
  check_text_size(text.size());
  return Value(text).with_origin(source_of(input));
}

void check_text_size(std::size_t bytes) {
  if (bytes > kMaxTextBytes) raise("the text grows past {} MiB", kMaxTextBytes >> 20);
}

std::string real_text(double number) {
  if (std::isnan(number)) return "nan";
  std::string text = fmt::format("{}", number);
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

std::size_t count_characters(std::string_view text) {
  return text.empty() ? 0 : text.size() - std::ranges::count_if(text.substr(1), continues_character);
}

std::size_t skip_characters(std::string_view text, std::size_t from, std::size_t characters) {
  for (; characters > 0 && from < text.size(); --characters) {
    ++from;
    while (from < text.size() && continues_character(text[from])) ++from;
  }
  return from;
}

std::size_t previous_character(std::string_view text, std::size_t end) {
  --end;
  while (end > 0 && continues_character(text[end])) --end;
  return end;
}

std::string encode_character(char32_t code) {
  std::string bytes;
  boost::locale::utf::utf_traits<char>::encode(code, std::back_inserter(bytes));
  return bytes;
}

char32_t decode_character(std::string_view bytes) {
  const char* begin = bytes.data();
  return boost::locale::utf::utf_traits<char>::decode_valid(begin);
}

}  // namespace tactile::jinja

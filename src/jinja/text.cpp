#include "jinja/text.hpp"

#include <algorithm>

#include "jinja/dynamic.hpp"
#include "jinja/failure.hpp"

namespace tactile::jinja {
namespace {

std::string real_text(double number) {
  std::string text = fmt::format("{}", number);
  if (text.find_first_of(".en") == std::string::npos) text += ".0";
  return text;
}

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
    spans_.push_back({static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(end), origin});
  }
}

void Text::append(std::string_view text, Origin origin) {
  if (string_.size() + text.size() > kMaxTextBytes) raise("the text grows past {} MiB", kMaxTextBytes >> 20);
  if (origin != kAuthor) mark_outside(string_.size(), string_.size() + text.size(), origin);
  string_ += text;
}

void Text::append_slice(const Value& string, std::size_t begin, std::size_t end) {
  const std::size_t start = string_.size();
  append(string.as_string().substr(begin, end - begin), string.origin());
  if (string.origin() != kAuthor) return;
  const auto spans = string.outside_spans();
  for (auto span = std::ranges::lower_bound(spans, begin, {}, &OutsideSpan::end);
       span != spans.end() && span->begin <= end; ++span) {
    const std::size_t low = std::max<std::size_t>(span->begin, begin);
    const std::size_t high = std::min<std::size_t>(span->end, end);
    // Empty outside text counts, since a missing word shifts the arguments after it.
    if (low < high || span->begin == span->end || begin == end) {
      mark_outside(start + low - begin, start + high - begin, span->origin);
    }
  }
}

void Text::print(const Value& value) {
  if (value.is_string()) {
    append_slice(value, 0, value.as_string().size());
  } else {
    print_literal(value);
  }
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
      return append(std::to_string(value.as_int()), value.origin());
    case Value::Kind::real:
      return append(real_text(value.as_real()), value.origin());
    case Value::Kind::string:
      return append(python_quoted(value.as_string()), source_of(value));
    case Value::Kind::object:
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
  Text text;
  text.append_slice(string, begin, end);
  return text.finish();
}

Origin source_of(const Value& value) {
  if (value.origin() != kAuthor) return value.origin();
  if (!value.outside_spans().empty()) return value.outside_spans().front().origin;
  for (const auto& part : {value.keys(), value.children()}) {
    for (const Value& child : part) {
      if (const Origin origin = source_of(child); origin != kAuthor) return origin;
    }
  }
  return kAuthor;
}

Value derive_text(const Value& input, std::string_view text) {
  return Value(text).with_origin(source_of(input));
}

std::vector<std::size_t> character_offsets(std::string_view text) {
  std::vector<std::size_t> offsets;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (i == 0 || (text[i] & 0xC0) != 0x80) offsets.push_back(i);
  }
  offsets.push_back(text.size());
  return offsets;
}

}  // namespace tactile::jinja

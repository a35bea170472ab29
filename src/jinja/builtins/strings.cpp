#include "jinja/builtins/strings.hpp"

#include <charconv>

#include "jinja/text.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

bool wants_capital(Case wanted, std::string_view text, std::size_t at) {
  switch (wanted) {
    case Case::lower:
    case Case::upper:
      return wanted == Case::upper;
    case Case::swapped:
      return is_lower(text[at]);
    case Case::sentence:
      return at == 0;
    case Case::title:
      return at == 0 || (is_ascii(text[at - 1]) && !is_alpha(text[at - 1]));
    case Case::heading:
      return at == 0 || is_space(text[at - 1]) || std::string_view("-({[<").find(text[at - 1]) != kNone;
  }
  return false;
}

Value pad(const Value& string, std::int64_t before, std::int64_t after, const Value& fill) {
  if (before + after == 0) return string;
  Text text;
  text.repeat(fill, before);
  text.print(string);
  text.repeat(fill, after);
  return text.finish();
}

std::int64_t margin(const Value& string, std::int64_t width) {
  const auto size = static_cast<std::int64_t>(length(string));
  return std::max(width, size) - size;
}

/// Takes the first or last part off `rest`, and the separator beside it. Returns whether there was one.
bool take_part(std::string_view& rest, std::string_view separator, bool from_right, std::string_view& part) {
  constexpr std::string_view kSpace = " \t\n\r\f\v";
  std::size_t at = 0;
  if (separator.empty()) {
    at = from_right ? rest.find_last_of(kSpace) : rest.find_first_of(kSpace);
  } else {
    at = from_right ? rest.rfind(separator) : rest.find(separator);
  }
  if (at == kNone) return false;
  part = rest.substr(0, at);
  rest.remove_prefix(at + std::max<std::size_t>(separator.size(), 1));
  if (from_right) std::swap(part, rest);
  return true;
}

}  // namespace

Value change_case(const Value& string, Case wanted) {
  std::string text(string.as_string());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (is_alpha(text[i]) && is_upper(text[i]) != wants_capital(wanted, text, i)) text[i] ^= 0x20;
  }
  if (text == string.as_string()) return string;
  // Quoting lets 'IF' pass, but not 'if'. No keyword has capitals.
  const Origin kept = wanted == Case::upper ? ~kAuthor : ~kQuoted;
  if (string.origin() != kAuthor) return Value(text).with_origin(string.origin() & kept);
  std::vector<OutsideSpan> spans(string.outside_spans().begin(), string.outside_spans().end());
  for (OutsideSpan& span : spans) span.origin &= kept;
  return Value::mixed_string(text, spans);
}

bool has_case(const Value& string, Case wanted) {
  return std::ranges::any_of(string.as_string(), is_alpha) && change_case(string, wanted) == string;
}

Value strip(const Value& string, const Value& characters, bool left, bool right) {
  const std::string_view text = string.as_string();
  const bool custom = is_given(characters);
  const std::string_view unwanted = custom ? string_argument(characters, "chars") : "";
  const auto is_unwanted = [&](std::size_t at) {
    if (!custom) return is_space(text[at]);
    return unwanted.find(text.substr(at, skip_characters(text, at, 1) - at)) != kNone;
  };
  std::size_t begin = 0;
  std::size_t end = text.size();
  while (right && end > 0 && is_unwanted(previous_character(text, end))) end = previous_character(text, end);
  while (left && begin < end && is_unwanted(begin)) begin = skip_characters(text, begin, 1);
  return slice_text(string, begin, end);
}

Value replace(const Value& string, const Value& old, const Value& replacement, std::int64_t count) {
  const std::string_view text = string.as_string();
  const std::string_view needle = old.as_string();
  std::size_t found = text.find(needle);
  if (found == kNone) return string;
  Text result;
  std::size_t done = 0;
  for (; found != kNone && count != 0; count -= count > 0 ? 1 : 0) {
    result.append_slice(string, done, found);
    // Outside text decides whether and where the replacement stands, but not what it says.
    result.print(replacement);
    done = found + needle.size();
    if (done == text.size()) {
      found = kNone;
    } else {
      found = needle.empty() ? skip_characters(text, done, 1) : text.find(needle, done);
    }
  }
  result.append_slice(string, done, text.size());
  return result.finish();
}

Value join(const std::vector<Value>& items, const Value& separator) {
  Text text;
  for (const Value& item : items) {
    if (&item != items.data() && !separator.is_undefined()) text.print(separator);
    text.print(item);
  }
  return text.finish();
}

Value split(const Value& string, const Arguments& arguments, bool from_right) {
  const auto [given, limit] = arguments.bind(0, "sep", "maxsplit");
  const std::string_view separator = is_given(given) ? string_argument(given, "sep") : "";
  if (is_given(given) && separator.empty()) raise("the separator is empty");
  const auto most = static_cast<std::size_t>(integer_argument(limit, "maxsplit", -1));
  const std::string_view text = string.as_string();
  std::vector<Value> parts;
  std::string_view rest = text;
  for (bool more = true; more;) {
    if (separator.empty()) {
      while (!from_right && !rest.empty() && is_space(rest.front())) rest.remove_prefix(1);
      while (from_right && !rest.empty() && is_space(rest.back())) rest.remove_suffix(1);
      if (rest.empty()) break;
    }
    std::string_view part = rest;
    more = parts.size() < most && take_part(rest, separator, from_right, part);
    const std::size_t begin = part.data() - text.data();
    push(parts, slice_text(string, begin, begin + part.size()));
  }
  if (from_right) std::ranges::reverse(parts);
  return editable_list(std::move(parts));
}

std::vector<Value> split_lines(const Value& string, bool keep_ends) {
  const std::string_view text = string.as_string();
  std::vector<Value> lines;
  for (std::size_t begin = 0, next = 0; begin < text.size(); begin = next) {
    std::size_t end = begin;
    while (end < text.size() && (text[end] < '\n' || text[end] > '\r')) ++end;
    next = std::min(end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size());
    push(lines, slice_text(string, begin, keep_ends ? next : end));
  }
  return lines;
}

Value justify(const Value& string, char align, std::int64_t width, const Value& fill) {
  const std::int64_t room = margin(string, width);
  const std::int64_t before = align == '<' ? 0 : room / (align == '^' ? 2 : 1);
  return pad(string, before, room - before, fill);
}

Value center(const Value& string, std::int64_t width, const Value& fill) {
  const std::int64_t room = margin(string, width);
  const std::int64_t before = (room / 2) + (room & width & 1);
  return pad(string, before, room - before, fill);
}

std::optional<char> percent_escape(std::string_view text) {
  unsigned char byte = 0;
  if (text.size() < 3 || text[0] != '%' ||
      std::from_chars(&text[1], &text[1] + 2, byte, 16).ptr != &text[1] + 2) {
    return std::nullopt;
  }
  return static_cast<char>(byte);
}

}  // namespace tactile::jinja

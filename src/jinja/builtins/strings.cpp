#include "jinja/builtins/strings.hpp"

#include <re2/re2.h>

#include <map>

#include "jinja/text.hpp"

namespace tactile::jinja {

Value change_case(const Value& string, bool upper) {
  std::string text(string.as_string());
  const char from = upper ? 'a' : 'A';
  for (char& c : text) {
    if (c >= from && c < from + 26) c ^= 0x20;
  }
  if (string.origin() != kAuthor) return Value(text).with_origin(string.origin());
  return Value::mixed_string(text, string.outside_spans());
}

Value strip(const Value& string, const Value& characters, bool left, bool right) {
  const std::string_view text = string.as_string();
  const std::string_view unwanted = characters.is_string() ? characters.as_string() : " \t\n\r\f\v";
  const std::vector<std::size_t> offsets = character_offsets(text);
  const auto is_unwanted = [&](std::size_t i) {
    return unwanted.find(text.substr(offsets[i], offsets[i + 1] - offsets[i])) != std::string_view::npos;
  };
  std::size_t begin = 0;
  std::size_t end = offsets.size() - 1;
  while (right && end > 0 && is_unwanted(end - 1)) --end;
  while (left && begin < end && is_unwanted(begin)) ++begin;
  return slice_text(string, offsets[begin], offsets[end]);
}

Value replace(const Value& string, const Arguments& arguments) {
  const auto [old, replacement, count] = arguments.bind(2, "old", "new", "count");
  const Value needle = to_text(old);
  if (needle.as_string().empty()) raise("the text to replace is empty");
  const std::string_view text = string.as_string();
  Text result;
  std::size_t done = 0;
  for (std::int64_t left = count.is_int() ? count.as_int() : -1; left != 0; --left) {
    const std::size_t found = text.find(needle.as_string(), done);
    if (found == std::string_view::npos) break;
    result.append_slice(string, done, found);
    // Outside text decides whether and where the replacement stands, but not what it says.
    result.print(replacement);
    done = found + needle.as_string().size();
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

std::shared_ptr<const RE2> regex(const Value& pattern) {
  constexpr std::size_t kCachedPatterns = 256;
  thread_local std::map<std::string, std::shared_ptr<const RE2>, std::less<>> cache;
  if (!pattern.is_string()) raise("the pattern must be a string");
  if (const auto known = cache.find(pattern.as_string()); known != cache.end()) return known->second;
  auto compiled = std::make_shared<const RE2>(std::string(pattern.as_string()), RE2::Quiet);
  if (!compiled->ok()) throw Failure{"bad regular expression: " + compiled->error(), source_of(pattern)};
  if (cache.size() == kCachedPatterns) cache.clear();
  cache.emplace(pattern.as_string(), compiled);
  return compiled;
}

}  // namespace tactile::jinja

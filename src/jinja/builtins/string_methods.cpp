#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/formatting.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

constexpr std::size_t kNone = std::string_view::npos;

/// The part of `string` between two positions. None if they cross, or the first is past the end.
std::optional<std::string_view> window(const Value& string, const Value& start, const Value& end) {
  const std::string_view text = string.as_string();
  if (!is_given(start) && !is_given(end)) return text;
  const auto size = static_cast<std::int64_t>(count_characters(text));
  const auto position = [&](const Value& given, std::string_view name, std::int64_t fallback) {
    const std::int64_t index = is_given(given) ? integer_argument(given, name) : fallback;
    return index < 0 ? std::max<std::int64_t>(index + size, 0) : index;
  };
  const std::int64_t first = position(start, "start", 0);
  const std::int64_t last = std::min(position(end, "end", size), size);
  if (first > last) return std::nullopt;
  const std::size_t begin = skip_characters(text, 0, first);
  return text.substr(begin, skip_characters(text, begin, last - first) - begin);
}

template <bool AtStart>
Value has_affix(Machine& machine, const Value& string, const Arguments& arguments) {
  const auto [affixes, start, end] = arguments.bind(1, "affix", "start", "end");
  const auto part = window(string, start, end);
  machine.spend(weight(affixes));
  return std::ranges::any_of(affixes.is_list() ? affixes.items() : std::span(&affixes, 1),
                             [&](const Value& each) {
                               const std::string_view affix = string_argument(each, "affix");
                               return part && (AtStart ? part->starts_with(affix) : part->ends_with(affix));
                             });
}

template <bool AtStart>
Value remove_affix(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  const auto [given] = arguments.bind(1, "affix");
  const std::string_view affix = string_argument(given, "affix");
  const std::string_view text = string.as_string();
  if (AtStart) return text.starts_with(affix) ? slice_text(string, affix.size(), text.size()) : string;
  return text.ends_with(affix) ? slice_text(string, 0, text.size() - affix.size()) : string;
}

template <bool FromRight, bool MustFind>
Value find(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  const auto [given, start, end] = arguments.bind(1, "sub", "start", "end");
  const std::string_view needle = string_argument(given, "sub");
  const auto part = window(string, start, end);
  const std::size_t at = part ? (FromRight ? part->rfind(needle) : part->find(needle)) : kNone;
  if (at != kNone) return count_characters({string.as_string().begin(), part->begin() + at});
  if (MustFind) blame(string, "the string doesn't hold that text");
  return -1;
}

Value count(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  const auto [given, start, end] = arguments.bind(1, "sub", "start", "end");
  const std::string_view needle = string_argument(given, "sub");
  const auto part = window(string, start, end);
  if (!part) return 0;
  if (needle.empty()) return count_characters(*part) + 1;
  std::size_t found = 0;
  for (std::size_t at = part->find(needle); at != kNone; at = part->find(needle, at + needle.size())) ++found;
  return found;
}

template <bool FromRight>
Value partition(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  const auto [given] = arguments.bind(1, "sep");
  const std::string_view separator = string_argument(given, "sep");
  if (separator.empty()) raise("the separator is empty");
  const std::string_view text = string.as_string();
  const std::size_t found = FromRight ? text.rfind(separator) : text.find(separator);
  const std::size_t begin = found != kNone ? found : (FromRight ? 0 : text.size());
  const std::size_t end = found != kNone ? found + separator.size() : begin;
  return editable_list(
      {slice_text(string, 0, begin), slice_text(string, begin, end), slice_text(string, end, text.size())});
}

template <bool FromRight>
Value split_method(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  return split(string, arguments, FromRight);
}

Value splitlines(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  return editable_list(split_lines(string, truth(arguments.bind(0, "keepends")[0])));
}

template <bool Left, bool Right>
Value strip_method(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  return strip(string, arguments.bind(0, "chars")[0], Left, Right);
}

Value replace_method(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  const auto [old, replacement, most] = arguments.bind(2, "old", "new", "count");
  string_argument(old, "old");
  string_argument(replacement, "new");
  return replace(string, old, replacement, integer_argument(most, "count", -1));
}

Value join_method(Machine& machine, const Value& string, const Arguments& arguments) {
  const auto [iterable] = arguments.bind(1, "iterable");
  const std::vector<Value> items = iterate(iterable);
  machine.spend(items.size());
  return items.empty() ? derive_text(iterable, "") : join(items, string);
}

template <char Align>
Value justified(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  const auto [given_width, given_fill] = arguments.bind(1, "width", "fillchar");
  const std::int64_t width = integer_argument(given_width, "width");
  const Value fill = given_fill.is_undefined() ? " " : given_fill;
  if (count_characters(string_argument(fill, "fillchar")) != 1)
    blame(fill, "'fillchar' must be one character");
  return Align == '^' ? center(string, width, fill) : justify(string, Align, width, fill);
}

Value zfill(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  const std::int64_t width =
      std::max<std::int64_t>(integer_argument(arguments.bind(1, "width")[0], "width"), 0);
  const std::string_view text = string.as_string();
  if (!text.starts_with('-') && !text.starts_with('+')) return justify(string, '>', width, "0");
  return join({slice_text(string, 0, 1), justify(slice_text(string, 1, text.size()), '>', width - 1, "0")},
              {});
}

template <Case Wanted>
Value with_case(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  arguments.expect_none();
  return change_case(string, Wanted);
}

template <Case Wanted>
Value is_case(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  arguments.expect_none();
  return has_case(string, Wanted);
}

template <bool (*Holds)(char), bool IfEmpty = false>
Value consists_of(Machine& /*machine*/, const Value& string, const Arguments& arguments) {
  arguments.expect_none();
  return string.as_string().empty() ? IfEmpty : std::ranges::all_of(string.as_string(), Holds);
}

// The most used come first, since they are looked up in order.
constexpr std::array kMethods = {
    Filter{"startswith", has_affix<true>},
    Filter{"endswith", has_affix<false>},
    Filter{"split", split_method<false>},
    Filter{"lower", with_case<Case::lower>},
    Filter{"replace", replace_method},
    Filter{"strip", strip_method<true, true>},
    Filter{"lstrip", strip_method<true, false>},
    Filter{"rstrip", strip_method<false, true>},
    Filter{"format", format_with_braces},
    Filter{"join", join_method},
    Filter{"capitalize", with_case<Case::sentence>},
    Filter{"center", justified<'^'>},
    Filter{"count", count},
    Filter{"find", find<false, false>},
    Filter{"index", find<false, true>},
    Filter{"isalnum", consists_of<is_alnum>},
    Filter{"isalpha", consists_of<is_alpha>},
    Filter{"isascii", consists_of<is_ascii, true>},
    Filter{"isdecimal", consists_of<is_digit>},
    Filter{"isdigit", consists_of<is_digit>},
    Filter{"islower", is_case<Case::lower>},
    Filter{"isnumeric", consists_of<is_digit>},
    Filter{"isspace", consists_of<is_space>},
    Filter{"istitle", is_case<Case::title>},
    Filter{"isupper", is_case<Case::upper>},
    Filter{"ljust", justified<'<'>},
    Filter{"partition", partition<false>},
    Filter{"removeprefix", remove_affix<true>},
    Filter{"removesuffix", remove_affix<false>},
    Filter{"rfind", find<true, false>},
    Filter{"rindex", find<true, true>},
    Filter{"rjust", justified<'>'>},
    Filter{"rpartition", partition<true>},
    Filter{"rsplit", split_method<true>},
    Filter{"splitlines", splitlines},
    Filter{"swapcase", with_case<Case::swapped>},
    Filter{"title", with_case<Case::title>},
    Filter{"upper", with_case<Case::upper>},
    Filter{"zfill", zfill},
};

}  // namespace

std::span<const Filter> string_methods() { return kMethods; }

}  // namespace tactile::jinja

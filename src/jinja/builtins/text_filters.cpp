#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/formatting.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

template <Case Wanted>
Value with_case(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return change_case(to_text(input), Wanted);
}

Value trim(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  return strip(to_text(input), arguments.bind(0, "chars")[0], true, true);
}

Value replace_filter(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [old, replacement, count] = arguments.bind(2, "old", "new", "count");
  return replace(to_text(input), to_text(old), to_text(replacement),
                 is_given(count) ? integer_argument(count, "count") : -1);
}

Value split_filter(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  return split(to_text(input), arguments, false);
}

Value center_filter(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  return center(to_text(input), integer_argument(arguments.bind(0, "width")[0], "width", 80), " ");
}

Value format(Machine& machine, const Value& input, const Arguments& arguments) {
  if (arguments.named.empty()) {
    return format_with_percent(to_text(input),
                               editable_list({arguments.positional.begin(), arguments.positional.end()}));
  }
  if (!arguments.positional.empty()) raise("takes values with names or without, but not both");
  return format_with_percent(to_text(input), make_dict(machine, arguments));
}

Value indent(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [width, first, blank] = arguments.bind(0, "width", "first", "blank");
  const Value padding = width.is_string() ? width : " ";
  const std::int64_t times = width.is_string() ? 1 : integer_argument(width, "width", 4);
  Text result;
  bool is_first = true;
  for (const Value& line : split_lines(join({to_text(input), "\n"}, {}), true)) {
    const std::string_view text = line.as_string();
    const std::size_t end = text.size() - (text.ends_with("\r\n") ? 2 : 1);
    if (std::exchange(is_first, false) ? truth(first) : end > 0 || truth(blank))
      result.repeat(padding, times);
    result.append_slice(line, 0, end);
    // A line break stays the text of whoever wrote it.
    result.append("\n", source_of(slice_text(line, end, text.size())));
  }
  const Value indented = result.finish();
  return indented.as_string().size() == 1 ? derive_text(input, "")
                                          : slice_text(indented, 0, result.string().size() - 1);
}

Value truncate(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [given_length, mid_word, given_end, given_leeway] =
      arguments.bind(0, "length", "killwords", "end", "leeway");
  const Value end = given_end.is_undefined() ? "..." : given_end;
  const std::int64_t most = integer_argument(given_length, "length", 255);
  const std::int64_t leeway = is_given(given_leeway) ? integer_argument(given_leeway, "leeway") : 5;
  const auto end_length = static_cast<std::int64_t>(count_characters(string_argument(end, "end")));
  if (most < end_length) raise("'length' is less than that of 'end'");
  if (leeway < 0) raise("'leeway' can't be negative");
  Value string = to_text(input);
  if (static_cast<std::int64_t>(length(string)) - most <= leeway) return string;
  const std::string_view text = string.as_string();
  const std::string_view kept = text.substr(0, skip_characters(text, 0, most - end_length));
  const std::size_t cut = truth(mid_word) ? kept.size() : std::min(kept.rfind(' '), kept.size());
  return join({slice_text(string, 0, cut), end}, {});
}

Value wordcount(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const Value string = to_text(input);
  std::size_t words = 0;
  bool in_word = false;
  for (const char c : string.as_string()) {
    if (!std::exchange(in_word, is_word_part(c)) && in_word) ++words;
  }
  return words;
}

Value wordwrap(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [given_width, break_words, separator, break_on_hyphens] =
      arguments.bind(0, "width", "break_long_words", "wrapstring", "break_on_hyphens");
  const std::size_t width = positive_argument(given_width, "width", 79);
  const auto unless_off = [](const Value& flag) { return flag.is_undefined() || truth(flag); };
  std::vector<Value> lines;
  for (const Value& line : split_lines(to_text(input))) {
    std::vector<Value> parts = wrap_line(line, width, unless_off(break_words), unless_off(break_on_hyphens));
    if (parts.empty()) parts.push_back(slice_text(line, 0, 0));
    machine.spend(parts.size());
    for (Value& part : parts) push(lines, std::move(part));
  }
  if (lines.empty()) return to_text(input);
  return join(lines, is_given(separator) ? separator : derive_text(input, "\n"));
}

Value safe(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return to_text(input).as_string();
}

constexpr std::array kFilters = {
    Filter{"capitalize", with_case<Case::sentence>},
    Filter{"center", center_filter},
    Filter{"format", format},
    Filter{"indent", indent},
    Filter{"lower", with_case<Case::lower>},
    Filter{"replace", replace_filter},
    Filter{"safe", safe},
    Filter{"split", split_filter},
    Filter{"title", with_case<Case::heading>},
    Filter{"trim", trim},
    Filter{"truncate", truncate},
    Filter{"upper", with_case<Case::upper>},
    Filter{"wordcount", wordcount},
    Filter{"wordwrap", wordwrap},
};

}  // namespace

std::span<const Filter> text_filters() { return kFilters; }

}  // namespace tactile::jinja

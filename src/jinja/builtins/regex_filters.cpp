#include <charconv>

#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/regex.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

std::shared_ptr<const RE2> compile(const Value& pattern, const Value& ignore_case, const Value& multiline) {
  return compile_regex(pattern, std::string(truth(ignore_case) ? "i" : "") + (truth(multiline) ? "m" : ""));
}

/// Takes `\1` or `\g<name>` off the start of `text`, and returns the number of that group.
std::optional<std::size_t> take_reference(std::string_view& text, const RE2& regex, const Value& culprit) {
  const bool is_long = text.starts_with("\\g<") && text.find('>') != std::string_view::npos;
  if (!is_long && (text.size() < 2 || text[0] != '\\' || !is_digit(text[1]))) return std::nullopt;
  const std::string_view name = is_long ? text.substr(3, text.find('>') - 3)
                                        : text.substr(1, text.size() > 2 && is_digit(text[2]) ? 2 : 1);
  text.remove_prefix(name.size() + (is_long ? 4 : 1));
  int group = -1;
  if (std::from_chars(name.begin(), name.end(), group).ptr != name.end()) {
    const auto named = regex.NamedCapturingGroups().find(std::string(name));
    group = named == regex.NamedCapturingGroups().end() ? -1 : named->second;
  }
  if (group < 0 || group > regex.NumberOfCapturingGroups()) blame(culprit, "the pattern has no such group");
  return group;
}

/// Strings, and the numbers of groups.
std::vector<Value> parse_replacement(const Value& replacement, const RE2& regex) {
  const std::string_view text = replacement.as_string();
  std::vector<Value> parts;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t at = text.size() - rest.size();
    if (const auto group = take_reference(rest, regex, replacement)) {
      push(parts, *group);
    } else if (rest[0] == '\\') {
      const std::size_t known =
          rest.size() < 2 ? std::string_view::npos : std::string_view("\\nrt").find(rest[1]);
      if (known == std::string_view::npos) blame(replacement, "the replacement has an unknown escape");
      push(parts,
           derive_text(slice_text(replacement, at, at + 2), std::string_view("\\\n\r\t").substr(known, 1)));
      rest.remove_prefix(2);
    } else {
      const std::size_t size = std::min(rest.find('\\'), rest.size());
      push(parts, slice_text(replacement, at, at + size));
      rest.remove_prefix(size);
    }
  }
  if (text.empty()) parts.push_back(replacement);
  return parts;
}

Value regex_replace(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [pattern, replacement, ignore_case, multiline, count] =
      arguments.bind(1, "pattern", "replacement", "ignorecase", "multiline", "count");
  const auto regex = compile(pattern, ignore_case, multiline);
  const std::vector<Value> parts =
      parse_replacement(replacement.is_undefined() ? "" : to_text(replacement), *regex);
  const std::int64_t most = integer_argument(count, "count", 0);
  const Value string = to_text(input);
  Text result;
  std::size_t done = 0;
  Matches matches(*regex, string);
  for (std::int64_t replaced = 0; (most == 0 || replaced < most) && matches.next(); ++replaced) {
    machine.spend(parts.size());
    result.append_slice(string, done, matches.begin());
    for (const Value& part : parts) result.print(part.is_int() ? matches.group(part.as_int()) : part);
    done = matches.end();
  }
  result.append_slice(string, done, string.as_string().size());
  return result.finish();
}

Value regex_search(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const std::size_t own = std::min<std::size_t>(arguments.positional.size(), 1);
  const auto references = std::span(arguments.positional.data(), arguments.positional.size()).subspan(own);
  const auto [pattern, ignore_case, multiline] =
      Arguments{{arguments.positional.data(), references.data()}, arguments.named}.bind(
          1, "pattern", "ignorecase", "multiline");
  const auto regex = compile(pattern, ignore_case, multiline);
  const Value string = to_text(input);
  Matches matches(*regex, string);
  if (!matches.next()) return nullptr;
  if (references.empty()) return matches.group(0);
  std::vector<Value> groups;
  for (const Value& reference : references) {
    std::string_view text = reference.as_string();
    const auto group = take_reference(text, *regex, reference);
    if (!group || !text.empty()) raise(R"(a group is named as '\\1' or '\\g<name>')");
    groups.push_back(matches.took_part(*group) ? matches.group(*group) : nullptr);
  }
  return editable_list(std::move(groups));
}

Value regex_findall(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [pattern, multiline, ignore_case] = arguments.bind(1, "pattern", "multiline", "ignorecase");
  const auto regex = compile(pattern, ignore_case, multiline);
  const std::size_t count = regex->NumberOfCapturingGroups();
  const Value string = to_text(input);
  std::vector<Value> found;
  for (Matches matches(*regex, string); matches.next();) {
    std::vector<Value> groups;
    for (std::size_t i = std::min<std::size_t>(count, 1); i <= count; ++i) {
      machine.spend(1 + weight(groups.emplace_back(matches.group(i))));
    }
    push(found, count > 1 ? editable_list(std::move(groups)) : std::move(groups[0]));
  }
  return editable_list(std::move(found));
}

template <RE2::Anchor Anchor>
Value matches(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [pattern, ignore_case, multiline] = arguments.bind(1, "pattern", "ignorecase", "multiline");
  const auto regex = compile(pattern, ignore_case, multiline);
  const std::string_view text = input.as_string();
  machine.spend(weight(input));
  return input.is_string() && regex->Match({text.data(), text.size()}, 0, text.size(), Anchor, nullptr, 0);
}

/// The result means the same in a map file and in haproxy.cfg, whose parser leaves these escapes alone.
Value regex_escape(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  Value string = to_text(input);
  const std::string_view text = string.as_string();
  if (text.empty()) return string;
  Text result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto c = static_cast<unsigned char>(text[i]);
    if (std::isalnum(c) != 0 || c == '/' || c == '_' || (c == '-' && i > 0) || c >= 0x80) {
      result.append_slice(string, i, i + 1);
    } else if (std::string_view(".*+?|[]^").find(text[i]) != std::string_view::npos) {
      result.append(std::string{'\\', text[i]});
    } else {
      result.append(fmt::format("\\{:03o}", c));
    }
  }
  return result.finish();
}

Value is_regex(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return input.is_string() && RE2(std::string(input.as_string()), RE2::Quiet).ok();
}

constexpr std::array kFilters = {
    Filter{"regex_escape", regex_escape},
    Filter{"regex_findall", regex_findall},
    Filter{"regex_match", matches<RE2::ANCHOR_BOTH>},
    Filter{"regex_replace", regex_replace},
    Filter{"regex_search", regex_search},
};

constexpr std::array kTests = {
    test_entry("match", matches<RE2::ANCHOR_START>),
    test_entry("regex", is_regex),
    test_entry("search", matches<RE2::UNANCHORED>),
};

}  // namespace

std::span<const Filter> regex_filters() { return kFilters; }
std::span<const Filter> regex_tests() { return kTests; }

}  // namespace tactile::jinja

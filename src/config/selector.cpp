#include "config/selector.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <optional>

#include "core/json.hpp"

namespace tactile::config {
namespace {

void skip_spaces(std::string_view& rest) {
  rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t\r\n")));
}

bool skip(std::string_view& rest, std::string_view token) {
  if (!rest.starts_with(token)) return false;
  rest.remove_prefix(token.size());
  return true;
}

/// A label's key or value, and the white space around it.
std::string read_word(std::string_view& rest, std::string_view punctuation = "-_.") {
  skip_spaces(rest);
  const std::string word(rest.begin(), std::ranges::find_if(rest, [&](char c) {
                           return std::isalnum(static_cast<unsigned char>(c)) == 0 &&
                                  punctuation.find(c) == std::string_view::npos;
                         }));
  rest.remove_prefix(word.size());
  skip_spaces(rest);
  return word;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
  std::int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

Result<Selector::Requirement> Selector::parse_label_requirement(std::string_view& rest) {
  skip_spaces(rest);
  Requirement requirement{.negated = skip(rest, "!")};
  requirement.label = read_word(rest, "-_./");
  if (requirement.label.empty()) return fail("expected a label");
  if (requirement.negated || rest.empty() || rest[0] == ',') {
    requirement.test = Test::exists;
    return requirement;
  }
  if (rest[0] == '>' || rest[0] == '<') {
    requirement.test = rest[0] == '>' ? Test::greater : Test::less;
    rest.remove_prefix(1);
    if (!to_integer(requirement.values.emplace_back(read_word(rest)))) return fail("expected an integer");
    return requirement;
  }
  requirement.negated = skip(rest, "!=");
  if (requirement.negated || skip(rest, "==") || skip(rest, "=")) {
    requirement.values.push_back(read_word(rest));
    return requirement;
  }
  const std::string operation = read_word(rest);
  requirement.negated = operation == "notin";
  if (operation != "in" && operation != "notin") return fail("expected =, !=, in or notin");
  if (!skip(rest, "(")) return fail("expected '('");
  do {
    requirement.values.push_back(read_word(rest));
  } while (skip(rest, ","));
  if (!skip(rest, ")")) return fail("expected ')'");
  skip_spaces(rest);
  return requirement;
}

Result<Selector> Selector::parse_labels(std::string_view text) {
  Selector selector;
  std::string_view rest = text;
  skip_spaces(rest);
  while (!rest.empty()) {
    Result<Requirement> requirement = fail("expected ','");
    if (selector.requirements_.empty() || skip(rest, ",")) requirement = parse_label_requirement(rest);
    if (!requirement) {
      return fail("invalid label selector {}: {} at character {}", to_json(text), requirement.error().message,
                  text.size() - rest.size() + 1);
    }
    selector.requirements_.push_back(std::move(*requirement));
  }
  return selector;
}

Result<Selector> Selector::parse_fields(std::string_view text) {
  Selector selector;
  std::string_view rest = text;
  while (!rest.empty()) {
    if (skip(rest, ",")) continue;
    const std::string_view name = rest.substr(0, rest.find_first_of("!=,"));
    rest.remove_prefix(name.size());
    auto field = JsonPath::parse(name);
    const bool negated = skip(rest, "!=");
    if (!field || !(negated || skip(rest, "==") || skip(rest, "="))) {
      return fail("invalid field selector {}: expected FIELD=VALUE or FIELD!=VALUE, without spaces",
                  to_json(text));
    }
    std::string value;
    for (; !rest.empty() && rest[0] != ','; rest.remove_prefix(1)) {
      if (rest.size() > 1) skip(rest, "\\");
      value += rest[0];
    }
    selector.requirements_.push_back({.field = std::move(*field), .negated = negated, .values = {value}});
  }
  return selector;
}

bool Selector::Requirement::passes(const Value& object) const {
  Value found = object["metadata"]["labels"][label];
  if (label.empty()) {
    const std::vector<Value> fields = field.select(object);
    found = fields.empty() ? Value("") : fields[0];
  }
  if (found.is_undefined() || test == Test::exists) return !found.is_undefined();
  const std::string text = found.is_string() ? std::string(found.as_string()) : to_json(found);
  if (test == Test::among) return std::ranges::find(values, text) != values.end();
  const auto number = to_integer(text);
  return number && (test == Test::greater ? number > to_integer(values[0]) : number < to_integer(values[0]));
}

bool Selector::matches(const Value& object) const {
  return std::ranges::all_of(requirements_, [&](const Requirement& requirement) {
    return requirement.passes(object) != requirement.negated;
  });
}

}  // namespace tactile::config

#include "config/field.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

#include "core/duration.hpp"
#include "core/json.hpp"

#include "core/spelling.hpp"

namespace tactile::config {
namespace {

std::string join(const std::vector<std::string_view>& words) {
  std::string text;
  for (const std::string_view word : words) text.append(text.empty() ? "" : ", ").append(word);
  return text;
}

std::string_view describe(Value::Kind kind) {
  static constexpr std::array<std::string_view, 8> kNames = {
      "nothing", "nothing", "a boolean", "an integer", "a number", "a string", "a list", "a mapping"};
  return kNames.at(static_cast<std::size_t>(kind));
}

}  // namespace

Field Field::child(const Value& value, std::string_view name, std::string path) const {
  const auto place = place_->children.find(name);
  Field child(value, place == place_->children.end() ? *place_ : place->second, *errors_);
  child.name_ = name;
  child.path_ = std::move(path);
  return child;
}

Field Field::operator[](std::string_view key) const {
  // Escaped, so that an odd key keeps its error on one line.
  const std::string quoted = to_json(key);
  return child(value()[key], key, path_ + (path_.empty() ? "" : ".") + quoted.substr(1, quoted.size() - 2));
}

void Field::report(std::string_view problem) const {
  errors_->push_back({fmt::format("{}{}{}", path_, path_.empty() ? "" : ": ", problem), place_->where});
}

bool Field::expect(Value::Kind kind) const {
  if (value_->kind() == kind) return true;
  const bool quotable = kind == Value::Kind::string && (value_->is_number() || value_->is_bool());
  report(fmt::format("expected {}, found {}{}", describe(kind), describe(value_->kind()),
                     quotable ? " (quote it)" : ""));
  return false;
}

void Field::read_members(std::initializer_list<Member> members) const {
  std::vector<std::string_view> names;
  for (const Member& member : members) names.push_back(member.name);
  for (const Field& entry : entries()) {
    if (const auto* member = std::ranges::find(members, entry.name_, &Member::name);
        member != members.end()) {
      if (entry.given()) member->read(entry);
    } else if (const std::string hint = did_you_mean(entry.name_, names); !hint.empty()) {
      entry.report("unknown field" + hint);
    } else {
      entry.report("unknown field; the fields here are " + join(names));
    }
  }
}

std::vector<Field> Field::entries() const {
  std::vector<Field> entries;
  if (!given() || !expect(Value::Kind::map)) return entries;
  for (const Value& key : value_->keys()) entries.push_back((*this)[key.as_string()]);
  return entries;
}

std::vector<Field> Field::items() const {
  std::vector<Field> items;
  if (!given() || !expect(Value::Kind::list)) return items;
  for (const Value& item : value_->items()) {
    const std::string index = std::to_string(items.size());
    items.push_back(child(item, index, fmt::format("{}[{}]", path_, index)));
  }
  return items;
}

std::string Field::string() const {
  return std::string(expect(Value::Kind::string) ? value_->as_string() : "");
}

int Field::port() const {
  if (!expect(Value::Kind::integer)) return 0;
  const std::int64_t port = value_->as_int();
  if (port >= 1 && port <= 65535) return static_cast<int>(port);
  report(fmt::format("{} is not a port (1 to 65535)", port));
  return 0;
}

std::chrono::milliseconds Field::duration() const {
  const auto parsed = parse_duration(identical(value(), 0) ? "0" : value_->as_string());
  if (parsed) return *parsed;
  report(fmt::format("{} {}", to_json(value()), parsed.error().message));
  return {};
}

std::string_view Field::one_of(std::string_view noun, const std::vector<std::string_view>& choices) const {
  if (!expect(Value::Kind::string)) return {};
  const auto found = std::ranges::find(choices, value_->as_string());
  if (found != choices.end()) return *found;
  report(fmt::format("unknown {} {}; the choices are {}", noun, to_json(value()), join(choices)));
  return {};
}

}  // namespace tactile::config

#include "core/json_path.hpp"

#include <algorithm>
#include <charconv>

#include "core/sharing.hpp"

namespace tactile {
namespace {

constexpr std::size_t kMostSteps = 256;

bool skip(std::string_view& rest, char c) {
  if (!rest.starts_with(c)) return false;
  rest.remove_prefix(1);
  return true;
}

/// Reads up to one of `ends` that no backslash escapes.
std::string read_key(std::string_view& rest, std::string_view ends) {
  std::string key;
  while (!rest.empty() && ends.find(rest[0]) == std::string_view::npos) {
    if (rest.size() > 1) skip(rest, '\\');
    key += rest[0];
    rest.remove_prefix(1);
  }
  return key;
}

Result<Value> read_name(std::string_view& rest) {
  if (skip(rest, '*')) return Value();
  if (rest.starts_with('.')) return fail("'..' isn't supported");
  const std::string key = read_key(rest, ".[]{}()'\"*?@$,=! \t\r\n");
  if (key.empty()) return fail("expected a field name");
  return Value(key);
}

Result<Value> read_subscript(std::string_view& rest) {
  Value step;
  if (rest.starts_with('\'') || rest.starts_with('"')) {
    const std::string_view quote = rest.substr(0, 1);
    rest.remove_prefix(1);
    step = read_key(rest, quote);
    if (!skip(rest, quote[0])) return fail("the quote isn't closed");
  } else if (rest.starts_with('?')) {
    return fail("filters aren't supported");
  } else if (!skip(rest, '*')) {
    std::int32_t index = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), index);
    if (error != std::errc()) return fail("expected an index, a quoted key or '*'");
    rest.remove_prefix(end - rest.data());
    step = index;
  }
  if (!skip(rest, ']')) return fail("expected ']'");
  return step;
}

/// The children of `value` that `step` leads to. They are always adjacent.
std::span<const Value> follow(const Value& value, const Value& step) {
  if (step.is_undefined()) return value.children();
  if (step.is_string()) {
    const Value* member = value.find(step);
    return {member, member == nullptr ? 0U : 1U};
  }
  const auto size = std::ssize(value.items());
  const std::int64_t index = step.as_int() < 0 ? size + step.as_int() : step.as_int();
  return index < 0 || index >= size ? std::span<const Value>() : value.items().subspan(index, 1);
}

void collect(const Value& value, std::span<const Value> steps, std::vector<Value>& found) {
  if (steps.empty()) {
    found.push_back(value);
    return;
  }
  for (const Value& child : follow(value, steps[0])) collect(value.inherit(child), steps.subspan(1), found);
}

bool reaches(const Value& value, std::span<const Value> steps) {
  if (steps.empty()) return true;
  for (const Value& child : follow(value, steps[0])) {
    if (reaches(child, steps.subspan(1))) return true;
  }
  return false;
}

/// Undefined if the path leads to nothing.
Value without(const Value& value, std::span<const Value> steps) {
  const auto reached = follow(value, steps[0]);
  if (reached.empty()) return {};
  const auto first = reached.data() - value.children().data();
  std::vector<Value> children;
  const auto copy_children = [&] { children.assign(value.children().begin(), value.children().end()); };
  if (steps.size() == 1) {
    copy_children();
    children.erase(children.begin() + first, children.begin() + first + std::ssize(reached));
    if (value.is_list()) return Value::list(children);
    std::vector<Value> keys(value.keys().begin(), value.keys().end());
    keys.erase(keys.begin() + first, keys.begin() + first + std::ssize(reached));
    return sharing::map(keys, children);
  }
  for (std::size_t i = 0; i < reached.size(); ++i) {
    Value smaller = without(reached[i], steps.subspan(1));
    if (smaller.is_undefined()) continue;
    if (children.empty()) copy_children();
    children[first + i] = std::move(smaller);
  }
  if (children.empty()) return {};
  return value.is_list() ? Value::list(children) : Value::map_like(value, children);
}

}  // namespace

Result<JsonPath> JsonPath::parse(std::string_view text) {
  std::string_view rest = text;
  if (rest.ends_with('}') && skip(rest, '{')) rest.remove_suffix(1);
  skip(rest, '$');
  JsonPath path;
  do {
    Result<Value> step = fail("expected '.' or '['");
    if (path.steps_.size() == kMostSteps) return fail("invalid JSONPath: more than {} steps", kMostSteps);
    if (skip(rest, '[')) {
      step = read_subscript(rest);
    } else if (skip(rest, '.') || path.steps_.empty()) {
      step = read_name(rest);
    }
    if (!step) {
      return fail("invalid JSONPath \"{}\": {} at character {}", text, step.error().message,
                  rest.data() - text.data() + 1);
    }
    path.steps_.push_back(std::move(*step));
  } while (!rest.empty());
  return path;
}

std::vector<Value> JsonPath::select(const Value& root) const {
  std::vector<Value> found;
  collect(root, steps_, found);
  return found;
}

const Value* JsonPath::follow_plain(const Value& root) const {
  const Value* value = &root;
  for (const Value& step : steps_) {
    const auto reached = follow(*value, step);
    if (reached.size() != 1) return nullptr;
    value = reached.data();
  }
  return value;
}

Value JsonPath::erase(const Value& root) const {
  const Value smaller = steps_.empty() || !reaches(root, steps_) ? Value() : without(root, steps_);
  return smaller.is_undefined() ? root : smaller.with_origin(root.origin());
}

}  // namespace tactile

#include "core/sharing.hpp"

#include <algorithm>
#include <cassert>
#include <unordered_map>
#include <vector>

namespace tactile::sharing {
namespace {

// Anything shorter lives inside its Value, and anything longer rarely repeats.
constexpr std::size_t kShortestString = 12;
constexpr std::size_t kLongestString = 96;
constexpr std::size_t kStringSlots = 4096;
constexpr std::size_t kLargestShapeBytes = 1024;
constexpr std::size_t kMostShapes = 1024;

std::size_t hash(std::string_view text) { return std::hash<std::string_view>()(text); }

Value unshared_map(std::span<const Value> keys, std::span<Value> values) {
  std::vector<std::pair<Value, Value>> members;
  members.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) members.emplace_back(keys[i], std::move(values[i]));
  return Value::map(members);
}

}  // namespace

Value string(std::string_view text) {
  if (text.size() < kShortestString || text.size() > kLongestString) return text;
  thread_local std::vector<Value> recent(kStringSlots);
  Value& slot = recent[hash(text) % kStringSlots];
  if (slot.as_string() != text) slot = text;
  return slot;
}

Value map(std::span<const Value> keys, std::span<Value> values) {
  assert(keys.size() == values.size());
  std::size_t signature = 0;
  std::size_t bytes = 0;
  for (const Value& key : keys) {
    bytes += sizeof(Value) + key.as_string().size();
    if (bytes > kLargestShapeBytes) return unshared_map(keys, values);
    signature = (signature * 31) + hash(key.as_string());
  }

  thread_local std::unordered_map<std::size_t, Value> shapes;
  if (shapes.size() > kMostShapes) shapes.clear();
  Value& shape = shapes[signature];
  if (!shape.is_map() || !std::ranges::equal(shape.keys(), keys, {}, &Value::as_string, &Value::as_string)) {
    std::vector<Value> blanks(keys.size());
    shape = unshared_map(keys, blanks);
  }
  const bool repeats_a_key = shape.keys().size() != keys.size();
  return repeats_a_key ? unshared_map(keys, values) : Value::map_like(shape, values);
}

}  // namespace tactile::sharing

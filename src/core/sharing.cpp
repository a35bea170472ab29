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
constexpr std::size_t kContainerSlots = 4096;
constexpr std::size_t kMostChildren = 12;

std::size_t hash(std::string_view text) { return std::hash<std::string_view>()(text); }

Value unshared_map(std::span<const Value> keys, std::span<Value> values) {
  std::vector<std::pair<Value, Value>> members;
  members.reserve(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) members.emplace_back(keys[i], std::move(values[i]));
  return Value::map(members);
}

/// Small lists and maps made lately. Values that share their contents have the same bytes.
class RecentContainers {
 public:
  /// `keys` are those of a shape, or none for a list.
  Value find_or_make(std::span<const Value> keys, std::span<Value> children, const auto& make) {
    if (children.size() > kMostChildren ||
        !std::ranges::all_of(children, [&](const Value& child) { return may_repeat(child); }))
      return make();
    Slot& slot = slot_for(keys, children);
    slot.repeated = !slot.value.is_undefined() && slot.value.keys().data() == keys.data() &&
                    bytes_of(slot.value.children()) == bytes_of(children);
    if (!slot.repeated) slot.value = make();
    return slot.value;
  }

 private:
  struct Slot {
    Value value;
    bool repeated = false;
  };

  static std::string_view bytes_of(std::span<const Value> values) {
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
  }
  Slot& slot_for(std::span<const Value> keys, std::span<const Value> children) {
    return slots_[(hash(bytes_of(children)) +
                   (reinterpret_cast<std::uintptr_t>(keys.data()) / sizeof(Value))) %
                  kContainerSlots];
  }
  /// This also keeps large objects from being held here.
  bool may_repeat(const Value& child) {
    if (child.children().empty()) return child.as_string().size() <= kLongestString;
    if (child.children().size() > kMostChildren) return false;
    const Slot& slot = slot_for(child.keys(), child.children());
    return slot.repeated && slot.value.children().data() == child.children().data();
  }

  std::vector<Slot> slots_{kContainerSlots};
};

RecentContainers& recent_containers() {
  thread_local RecentContainers recent;
  return recent;
}

}  // namespace

Value list(std::span<Value> items) {
  return recent_containers().find_or_make({}, items, [&] { return Value::list(items); });
}

Value string(std::string_view text) {
  if (text.size() < kShortestString || text.size() > kLongestString) return text;
  thread_local std::vector<Value> recent(kStringSlots);
  Value& slot = recent[hash(text) % kStringSlots];
  if (slot.as_string() != text) slot = text;
  return slot;
}

Value map(std::span<const Value> keys, std::span<Value> values) {
  assert(keys.size() == values.size());
  // With no keys, it could pass for a list.
  thread_local const Value empty = Value::map();
  if (keys.empty()) return empty;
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
  if (repeats_a_key) return unshared_map(keys, values);
  return recent_containers().find_or_make(shape.keys(), values,
                                          [&] { return Value::map_like(shape, values); });
}

}  // namespace tactile::sharing

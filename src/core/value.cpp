#include "core/value.hpp"

#include <algorithm>
#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cassert>
#include <memory>
#include <unordered_map>
#include <vector>

#include "core/value_edits.hpp"

namespace tactile {
namespace {

const Value kMissing;

/// The keys of a map, shared between maps of the same shape.
struct Keys : Counted {
  static constexpr std::size_t kIndexedFrom = 24;
  static constexpr std::size_t kAbsent = -1;

  std::uint32_t level = 0;
  std::vector<Value> keys;
  std::unique_ptr<std::unordered_multimap<std::uint64_t, std::size_t>> index;

  [[nodiscard]] std::size_t position(const Value& key) const {
    if (index) {
      for (auto [at, end] = index->equal_range(key.hash()); at != end; ++at) {
        if (keys[at->second] == key) return at->second;
      }
      return kAbsent;
    }
    if (key.is_string()) return scan(key.as_string());
    const auto found = std::find(keys.begin(), keys.end(), key);
    return found == keys.end() ? kAbsent : found - keys.begin();
  }

  [[nodiscard]] std::size_t scan(std::string_view key) const {
    for (std::size_t i = 0; i < keys.size(); ++i) {
      if (keys[i].as_string() == key && keys[i].is_string()) return i;
    }
    return kAbsent;
  }

  void add(const Value& key) {
    keys.push_back(key);
    level = std::max(level, key.level());
    if (keys.size() < kIndexedFrom) return;
    if (!index) index = std::make_unique<decltype(index)::element_type>();
    for (std::size_t i = index->size(); i < keys.size(); ++i) index->emplace(keys[i].hash(), i);
  }
};

bool drop(const Counted* counted) {
  // Nobody can copy what only we hold, so most values die without an atomic write.
  return counted->references.load(std::memory_order_acquire) == 1 ||
         counted->references.fetch_sub(1, std::memory_order_acq_rel) == 1;
}

/// A list or a map. Its children follow it in memory until an edit outgrows that room.
struct Container : HeapChildren {
  Keys* keys = nullptr;

  static Container* make(std::size_t capacity, Keys* keys = nullptr) {
    auto* container = new (::operator new(sizeof(Container) + (capacity * sizeof(Value)))) Container;
    container->capacity = capacity;
    container->children = container->own_room();
    container->keys = keys;
    return container;
  }

  Value* own_room() { return reinterpret_cast<Value*>(this + 1); }

  void free_children() {
    std::destroy_n(children, size);
    if (children != own_room()) ::operator delete(children);
  }

  void rise_above(std::uint32_t other) {
    constexpr std::uint32_t kHighest = UINT32_MAX >> kEditMarkBits;
    if (other >= level) level = std::min(other + 1, kHighest);
  }

  void push(Value child) {
    rise_above(child.level());
    if (size == capacity) {
      capacity = std::max(4U, 2 * capacity);
      auto* larger = static_cast<Value*>(::operator new(capacity * sizeof(Value)));
      std::uninitialized_move_n(children, size, larger);
      free_children();
      children = larger;
    }
    new (children + size++) Value(std::move(child));
  }

  /// Takes a copy of the keys for itself, without those at [begin, end).
  void own_keys(std::size_t begin, std::size_t end) {
    auto* own = new Keys;
    for (std::size_t i = 0; i < keys->keys.size(); ++i) {
      if (i < begin || i >= end) own->add(keys->keys[i]);
    }
    if (drop(keys)) delete keys;
    keys = own;
  }

  void set(const Value& key, Value value) {
    if (const std::size_t at = keys->position(key); at != Keys::kAbsent) {
      rise_above(value.level());
      children[at] = std::move(value);
      return;
    }
    if (keys->references.load(std::memory_order_acquire) > 1) own_keys(0, 0);
    keys->add(key);
    rise_above(key.level());
    push(std::move(value));
  }
};

HeapText* make_text(std::string_view characters, std::span<const OutsideSpan> spans) {
  auto* text = new (::operator new(sizeof(HeapText) + spans.size_bytes() + characters.size())) HeapText;
  text->size = characters.size();
  text->span_count = spans.size();
  std::copy(spans.begin(), spans.end(), text->spans());
  characters.copy(text->characters(), characters.size());
  return text;
}

bool is_numeric(const Value& value) { return value.is_number() || value.is_bool(); }
double numeric(const Value& value) {
  return value.is_bool() ? static_cast<double>(value.as_bool()) : value.as_real();
}

}  // namespace

Value::Value(std::string_view text) {
  if (text.size() <= kShortCapacity) {
    text.copy(bytes_.data(), text.size());
    tag_ = kShortString + text.size();
  } else {
    store<Counted*>(make_text(text, {}));
    tag_ = kString;
  }
}

Value Value::mixed_string(std::string_view text, std::span<const OutsideSpan> spans) {
  if (spans.size() > 1 || (spans.size() == 1 && spans[0].end - spans[0].begin != text.size())) {
    return {kString, make_text(text, spans)};
  }
  Value uniform(text);
  uniform.origin_ = spans.empty() ? kAuthor : spans[0].origin;
  return uniform;
}

Value Value::list(std::span<Value> items) {
  Container* list = Container::make(items.size());
  for (Value& item : items) list->push(std::move(item));
  return {kList, list};
}

Value Value::list(std::initializer_list<Value> items) {
  Container* list = Container::make(items.size());
  for (const Value& item : items) list->push(item);
  return {kList, list};
}

Value Value::map(std::initializer_list<std::pair<Value, Value>> members) {
  return map(std::span(members.begin(), members.size()));
}

Value Value::map(std::span<const std::pair<Value, Value>> members) {
  Container* map = Container::make(members.size(), new Keys);
  map->keys->keys.reserve(members.size());
  for (const auto& [key, value] : members) map->set(key, value);
  return {kMap, map};
}

Value Value::map_like(const Value& shape, std::span<Value> values) {
  assert(shape.is_map() && shape.keys().size() == values.size());
  Keys* keys = shape.load<Container*>()->keys;
  keys->references.fetch_add(1, std::memory_order_relaxed);
  Container* map = Container::make(values.size(), keys);
  map->rise_above(keys->level);
  for (Value& value : values) map->push(std::move(value));
  return {kMap, map};
}

void Value::release() {
  auto* counted = load<Counted*>();
  if (!drop(counted)) return;
  if (tag_ == kObject) {
    delete as_object();
    return;
  }
  if (tag_ != kString) {
    auto* container = load<Container*>();
    container->free_children();
    if (container->keys != nullptr && drop(container->keys)) delete container->keys;
  }
  ::operator delete(counted);
}

std::string_view Value::kind_name() const {
  static constexpr std::array<std::string_view, 9> kNames = {
      "undefined", "null", "boolean", "integer", "float", "string", "list", "mapping", "object"};
  return kNames[static_cast<std::size_t>(kind())];
}

std::span<const Value> Value::keys() const {
  if (!is_map()) return {};
  return load<Container*>()->keys->keys;
}

const Value& Value::operator[](std::string_view key) const {
  if (!is_map()) return kMissing;
  const Keys& keys = *load<Container*>()->keys;
  const std::size_t at = keys.index ? keys.position(key) : keys.scan(key);
  return at == Keys::kAbsent ? kMissing : children()[at];
}

const Value* Value::find(const Value& key) const {
  if (!is_map()) return nullptr;
  const Container& map = *load<Container*>();
  if (key.tag_ >= kShortString && !map.keys->index) {
    // The bytes that a short string doesn't use are zero. Only a mixed string is that short on the heap.
    const Value* own = map.keys->keys.data();
    for (std::size_t i = 0; i < map.size; ++i, ++own) {
      if (own->tag_ == key.tag_
              ? std::memcmp(own->bytes_.data(), key.bytes_.data(), kShortCapacity) == 0
              : own->tag_ == kString && own->load<HeapText*>()->span_count > 0 && *own == key)
        return &map.children[i];
    }
    return nullptr;
  }
  const std::size_t at = map.keys->position(key);
  return at == Keys::kAbsent ? nullptr : &map.children[at];
}

Value Value::with(const Value& key, Value value) const {
  std::vector<Value> copies(values().begin(), values().end());
  Value copy = is_map() ? map_like(*this, copies) : map();
  copy.origin_ = origin_;
  copy.load<Container*>()->set(key, std::move(value));
  return copy;
}

Value Value::without(std::string_view key) const {
  const Value* removed = find(key);
  if (removed == nullptr) return *this;
  std::vector<std::pair<Value, Value>> kept;
  for (std::size_t i = 0; i < keys().size(); ++i) {
    if (&values()[i] != removed) kept.emplace_back(keys()[i], values()[i]);
  }
  return map(kept).with_origin(origin_);
}

void Value::set_edit_mark(std::uint32_t mark) const {
  assert(is_list() || is_map());
  load<Container*>()->edit_mark = mark;
}

void Value::set_level(std::uint32_t level) const {
  assert(edit_mark() != 0);
  load<Container*>()->level = level;
}

void Value::append_in_place(Value item) const {
  assert(is_list() && edit_mark() != 0);
  load<Container*>()->push(std::move(item));
}

void Value::set_in_place(const Value& key, Value value) const {
  assert(is_map() && edit_mark() != 0);
  load<Container*>()->set(key, std::move(value));
}

void erase_in_place(const Value& container, std::size_t begin, std::size_t end) {
  assert(container.edit_mark() != 0 && begin <= end && end <= container.children().size());
  auto* contents = container.load<Container*>();
  if (contents->keys != nullptr) contents->own_keys(begin, end);
  Value* const last = contents->children + contents->size;
  std::destroy(std::move(contents->children + end, last, contents->children + begin), last);
  contents->size -= end - begin;
}

std::span<Value> items_in_place(const Value& list) {
  assert(list.edit_mark() != 0);
  return {const_cast<Value*>(list.items().data()), list.items().size()};
}

bool Value::shares_contents(const Value& other) const {
  return on_heap() && tag_ == other.tag_ && load<Counted*>() == other.load<Counted*>();
}

bool operator==(const Value& a, const Value& b) {
  if (a.is_int() && b.is_int()) return a.as_int() == b.as_int();
  if (is_numeric(a) && is_numeric(b)) return numeric(a) == numeric(b);
  if (a.kind() != b.kind()) return false;
  if (a.shares_contents(b)) return true;
  switch (a.kind()) {
    case Value::Kind::string:
      return a.as_string() == b.as_string();
    case Value::Kind::list:
      return std::ranges::equal(a.items(), b.items());
    case Value::Kind::map:
      if (a.keys().size() != b.keys().size()) return false;
      for (std::size_t i = 0; i < a.keys().size(); ++i) {
        const Value* other = b.find(a.keys()[i]);
        if (other == nullptr || *other != a.values()[i]) return false;
      }
      return true;
    case Value::Kind::object:
      return a.as_object()->identical(*b.as_object());
    default:
      return true;
  }
}

bool identical(const Value& a, const Value& b) {
  if (a.kind() != b.kind() || a.origin_ != b.origin_) return false;
  if (a.shares_contents(b)) return true;
  if (a.is_string()) return a == b && std::ranges::equal(a.outside_spans(), b.outside_spans());
  if (!a.is_list() && !a.is_map()) return a == b;
  const auto same = [](const Value& x, const Value& y) { return identical(x, y); };
  return std::ranges::equal(a.children(), b.children(), same) &&
         (a.keys().data() == b.keys().data() || std::ranges::equal(a.keys(), b.keys(), same));
}

std::uint64_t Value::hash() const {
  if (is_numeric(*this)) return boost::hash_value(std::bit_cast<std::uint64_t>(numeric(*this) + 0.0));
  if (is_string()) return boost::hash_value(as_string());
  auto seed = static_cast<std::size_t>(kind());
  for (const Value& item : items()) boost::hash_combine(seed, item.hash());
  for (std::size_t i = 0; i < keys().size(); ++i) {
    std::size_t member = keys()[i].hash();
    boost::hash_combine(member, values()[i].hash());
    seed += member;  // A sum, because key order doesn't matter.
  }
  return seed;
}

}  // namespace tactile

#pragma once

#include <array>
#include <atomic>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace tactile {

/// Names the outside source (a watched object, a URL) of a value.
using Origin = std::uint32_t;
/// The origin of what the template's author wrote.
inline constexpr Origin kAuthor = 0;

/// The part [begin, end) of a string that came from outside. It may be empty.
struct OutsideSpan {
  std::uint32_t begin;
  std::uint32_t end;
  Origin origin;
  bool operator==(const OutsideSpan&) const = default;
};

/// The head of everything that a Value keeps on the heap.
struct Counted {
  mutable std::atomic<std::uint32_t> references{1};
};

class Value;

/// Followed in memory by its spans, then its characters.
struct HeapText : Counted {
  std::uint32_t size = 0;
  std::uint32_t span_count = 0;

  OutsideSpan* spans() { return reinterpret_cast<OutsideSpan*>(this + 1); }
  char* characters() { return reinterpret_cast<char*>(spans() + span_count); }
};

/// The start of a list or a map.
struct HeapChildren : Counted {
  static constexpr int kEditMarkBits = 21;

  std::uint32_t size = 0;
  std::uint32_t capacity = 0;
  std::uint32_t edit_mark : kEditMarkBits = 0;
  std::uint32_t level : 32 - kEditMarkBits = 1;
  Value* children = nullptr;
};

/// A value of a type that another module defines, such as a macro.
class Object : public Counted {
 public:
  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;
  /// Whether either could stand in for the other without any visible difference.
  [[nodiscard]] virtual bool identical(const Object& other) const { return this == &other; }
};

/// JSON-like data in 16 bytes. Copies share their contents, and may be read from any thread.
///
/// Reading never fails: a missing member is undefined, and an accessor of the wrong kind gives
/// an empty result. So `object["metadata"]["name"].as_string()` needs no checks on the way.
class Value {
 public:
  enum class Kind : std::uint8_t { undefined, null, boolean, integer, real, string, list, map, object };

  Value() = default;
  // NOLINTBEGIN(google-explicit-constructor): scalars convert, so that literals read like JSON.
  Value(std::nullptr_t) : tag_(kNull) {}
  template <std::same_as<bool> T>
  Value(T flag) : tag_(kBoolean) {
    store(static_cast<std::int64_t>(flag));
  }
  template <std::integral T>
    requires(!std::same_as<T, bool> && !std::same_as<T, char>)
  Value(T number) : tag_(kInteger) {
    store(static_cast<std::int64_t>(number));
  }
  Value(double number) : tag_(kReal) { store(number); }
  Value(std::string_view text);
  Value(const std::string& text) : Value(std::string_view(text)) {}
  Value(const char* text) : Value(std::string_view(text)) {}
  // NOLINTEND(google-explicit-constructor)

  /// A string of which only `spans` (in order, not overlapping) came from outside.
  static Value mixed_string(std::string_view text, std::span<const OutsideSpan> spans);
  /// Moves from `items`.
  static Value list(std::span<Value> items);
  static Value list(std::initializer_list<Value> items = {});
  /// Keeps the order given. Of two equal keys, the later value stays.
  static Value map(std::initializer_list<std::pair<Value, Value>> members = {});
  static Value map(std::span<const std::pair<Value, Value>> members);
  /// A map with the keys of the map `shape`, whose memory it shares. Moves from `values`.
  static Value map_like(const Value& shape, std::span<Value> values);
  template <std::derived_from<Object> T, typename... Args>
  static Value make(Args&&... args) {
    return {kObject, new T(std::forward<Args>(args)...)};
  }

  Value(const Value& other) : bytes_(other.bytes_), tag_(other.tag_), origin_(other.origin_) {
    if (on_heap()) load<Counted*>()->references.fetch_add(1, std::memory_order_relaxed);
  }
  Value(Value&& other) noexcept
      : bytes_(other.bytes_), tag_(std::exchange(other.tag_, kUndefined)), origin_(other.origin_) {}
  Value& operator=(Value other) noexcept {
    std::swap(bytes_, other.bytes_);
    std::swap(tag_, other.tag_);
    std::swap(origin_, other.origin_);
    return *this;
  }
  ~Value() {
    if (on_heap()) release();
  }

  [[nodiscard]] Kind kind() const { return tag_ >= kShortString ? Kind::string : static_cast<Kind>(tag_); }
  [[nodiscard]] bool is_undefined() const { return tag_ == kUndefined; }
  [[nodiscard]] bool is_null() const { return tag_ == kNull; }
  [[nodiscard]] bool is_bool() const { return tag_ == kBoolean; }
  [[nodiscard]] bool is_int() const { return tag_ == kInteger; }
  [[nodiscard]] bool is_real() const { return tag_ == kReal; }
  [[nodiscard]] bool is_number() const { return is_int() || is_real(); }
  [[nodiscard]] bool is_string() const { return kind() == Kind::string; }
  [[nodiscard]] bool is_list() const { return tag_ == kList; }
  [[nodiscard]] bool is_map() const { return tag_ == kMap; }
  /// "string", "list" and so on, for messages.
  [[nodiscard]] std::string_view kind_name() const;

  [[nodiscard]] bool as_bool() const { return is_bool() && load<std::int64_t>() != 0; }
  [[nodiscard]] std::int64_t as_int() const { return is_int() ? load<std::int64_t>() : 0; }
  [[nodiscard]] double as_real() const { return is_real() ? load<double>() : static_cast<double>(as_int()); }
  /// A short string lives inside this very Value, so the view ends with it.
  [[nodiscard]] std::string_view as_string() const {
    if (tag_ >= kShortString) return {bytes_.data(), static_cast<std::size_t>(tag_ - kShortString)};
    return tag_ == kString ? long_string() : std::string_view();
  }
  [[nodiscard]] Object* as_object() const {
    return tag_ == kObject ? static_cast<Object*>(load<Counted*>()) : nullptr;
  }
  template <std::derived_from<Object> T>
  [[nodiscard]] T* as() const {
    return dynamic_cast<T*>(as_object());
  }

  /// The items of a list.
  [[nodiscard]] std::span<const Value> items() const {
    return is_list() ? children() : std::span<const Value>();
  }
  /// The keys and the values of a map, in the same order.
  [[nodiscard]] std::span<const Value> keys() const;
  [[nodiscard]] std::span<const Value> values() const {
    return is_map() ? children() : std::span<const Value>();
  }
  /// The items of a list or the values of a map.
  [[nodiscard]] std::span<const Value> children() const {
    if (!is_list() && !is_map()) return {};
    return {load<HeapChildren*>()->children, load<HeapChildren*>()->size};
  }
  [[nodiscard]] const Value& operator[](std::string_view key) const;
  [[nodiscard]] const Value* find(const Value& key) const;

  /// A copy of this map with `key` set, or without it.
  [[nodiscard]] Value with(const Value& key, Value value) const;
  [[nodiscard]] Value without(std::string_view key) const;

  /// An origin covers the whole value. Only the root of a tree is marked: see `inherit`.
  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] Value with_origin(Origin origin) const {
    Value copy = *this;
    copy.origin_ = origin;
    return copy;
  }
  /// A key, item or member of this value, marked with its origin.
  [[nodiscard]] Value inherit(const Value& child) const {
    return origin_ == kAuthor ? child : child.with_origin(origin_);
  }
  /// The outside parts of a mixed string.
  [[nodiscard]] std::span<const OutsideSpan> outside_spans() const {
    if (tag_ != kString) return {};
    return {load<HeapText*>()->spans(), load<HeapText*>()->span_count};
  }

  /// Lists and maps are frozen (0) unless their maker, before sharing them, gives them another
  /// mark. The template machine does so for those that a template may edit.
  [[nodiscard]] std::uint32_t edit_mark() const {
    return is_list() || is_map() ? load<HeapChildren*>()->edit_mark : 0;
  }
  void set_edit_mark(std::uint32_t mark) const;
  /// A list or map is put on a level above all that it is given, so that none nests deeper than its level.
  /// Whoever edits one that others hold must keep that true, by lowering the addition first. Scalars are on
  /// 0.
  [[nodiscard]] std::uint32_t level() const {
    return is_list() || is_map() ? load<HeapChildren*>()->level : 0;
  }
  void set_level(std::uint32_t level) const;
  /// Edits in place, which every copy sees.
  void append_in_place(Value item) const;
  void set_in_place(const Value& key, Value value) const;
  /// Removes the children at [begin, end).
  friend void erase_in_place(const Value& container, std::size_t begin, std::size_t end);

  /// Equality as Python has it: 1 equals 1.0, and neither key order nor origins matter.
  friend bool operator==(const Value& a, const Value& b);
  /// Equality down to kinds, key order and origins.
  friend bool identical(const Value& a, const Value& b);
  /// Agrees with ==, and is the same in every process.
  [[nodiscard]] std::uint64_t hash() const;

 private:
  // The tags up to kObject are the Kinds. A short string's tag is kShortString plus its length.
  enum Tag : std::uint8_t {
    kUndefined,
    kNull,
    kBoolean,
    kInteger,
    kReal,
    kString,
    kList,
    kMap,
    kObject,
    kShortString
  };
  static constexpr std::size_t kShortCapacity = 11;

  Value(Tag tag, Counted* counted) : tag_(tag) { store(counted); }

  template <typename T>
  [[nodiscard]] T load() const {
    T value;
    std::memcpy(static_cast<void*>(&value), bytes_.data(), sizeof(std::int64_t));
    return value;
  }
  template <typename T>
  void store(T value) {
    std::memcpy(bytes_.data(), static_cast<const void*>(&value), sizeof(std::int64_t));
  }
  [[nodiscard]] bool on_heap() const { return tag_ >= kString && tag_ <= kObject; }
  [[nodiscard]] bool shares_contents(const Value& other) const;
  [[nodiscard]] std::string_view long_string() const {
    return {load<HeapText*>()->characters(), load<HeapText*>()->size};
  }
  void release();

  alignas(std::int64_t) std::array<char, kShortCapacity> bytes_{};
  std::uint8_t tag_ = kUndefined;
  Origin origin_ = kAuthor;
};

bool identical(const Value& a, const Value& b);

static_assert(sizeof(Value) == 16);

}  // namespace tactile

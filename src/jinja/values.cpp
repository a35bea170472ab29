#include "jinja/values.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "jinja/dynamic.hpp"
#include "jinja/text.hpp"

namespace tactile::jinja {
namespace {

// Edit marks: frozen, free to edit, or pinned by the loop at (mark - kFirstPinned).
constexpr std::uint32_t kFrozen = 0;
constexpr std::uint32_t kFree = 1;
constexpr std::uint32_t kFirstPinned = 2;

bool is_numeric(const Value& value) { return value.is_number() || value.is_bool(); }
double numeric(const Value& value) {
  return value.is_bool() ? static_cast<double>(value.as_bool()) : value.as_real();
}

/// Bounds a walk over a value, which may hold the same list many times at each of its levels.
class Walk {
 public:
  void enter(const Value& container) {
    visited_ += container.children().size();
    if (visited_ > kMostItems) raise("the value holds more than {} items in all", kMostItems);
  }

 private:
  static constexpr std::size_t kMostItems = 2 * kMaxListItems;
  std::size_t visited_ = 0;
};

/// Takes `addition` below the level `ceiling`. Fails if it holds `container`, or if there is no room.
void fit_below(const Value& container, const Value& addition, std::uint32_t ceiling, Walk& walk) {
  if (const Dynamic* dynamic = as_dynamic(addition)) {
    // Its variables may hold the container.
    if (dynamic->type_name() == "macro" || dynamic->type_name() == "module")
      raise("a {} can't be added to a value; write it into the literal", dynamic->type_name());
    for (const Value& held : dynamic->holdings()) fit_below(container, held, ceiling, walk);
  }
  if (addition.edit_mark() == kFrozen) {
    if (addition.level() >= ceiling) nests_too_deeply();
    return;
  }
  if (addition.children().data() == container.children().data()) raise("a value can't be put inside itself");
  if (ceiling == 1) nests_too_deeply();
  walk.enter(addition);
  addition.set_level(std::min(addition.level(), ceiling - 1));
  for (const auto& part : {addition.keys(), addition.children()}) {
    for (const Value& held : part) fit_below(container, held, addition.level(), walk);
  }
}

Value frozen_copy(const Value& value, Walk& walk) {
  if (as_dynamic(value) != nullptr) {
    if (as_sequence(value) != nullptr) return frozen_copy(editable_list(iterate(value)), walk);
    if (const auto* space = value.as<Namespace>()) return frozen_copy(space->members, walk);
    raise("a {} is not data", type_name(value));
  }
  if (value.edit_mark() == kFrozen) return value;
  walk.enter(value);
  boost::container::small_vector<Value, 8> children;
  for (const Value& child : value.children()) children.push_back(frozen_copy(child, walk));
  const std::span<Value> moved(children.data(), children.size());
  return value.is_list() ? Value::list(moved) : Value::map_like(value, moved);
}

/// `count` characters, `stride` apart, from the one at `first` on.
Value pick_characters(const Value& string, std::int64_t first, std::int64_t count, std::int64_t stride) {
  const std::string_view whole = string.as_string();
  std::size_t at = skip_characters(whole, 0, std::max<std::int64_t>(first, 0));
  if (stride == 1 && count > 0) return slice_text(string, at, skip_characters(whole, at, count));
  Text text;
  for (; count > 0; --count) {
    text.append_slice(string, at, skip_characters(whole, at, 1));
    if (stride > 0) at = skip_characters(whole, at, stride);
    for (std::int64_t back = stride; back < 0 && at > 0; ++back) at = previous_character(whole, at);
  }
  return text.finish_edit_of(string);
}

void append_big_endian(std::string& bytes, std::uint64_t number, int size) {
  while (size-- > 0) bytes += static_cast<char>(number >> (8 * size));
}

void append_sortable_number(std::string& bytes, const Value& value) {
  const double number = numeric(value) + 0.0;
  const auto bits = std::bit_cast<std::uint64_t>(number);
  append_big_endian(bytes, number < 0 ? ~bits : bits | (std::uint64_t{1} << 63), 8);
  // From here on, neighbouring integers round to the same float.
  if (std::abs(number) >= 0x1p53) append_big_endian(bytes, value.as_int(), 8);
}

}  // namespace

bool truth(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::undefined:
    case Value::Kind::null:
      return false;
    case Value::Kind::string:
      return !value.as_string().empty();
    case Value::Kind::list:
    case Value::Kind::map:
      return !value.children().empty();
    case Value::Kind::object:
      return as_sequence(value) == nullptr || !as_sequence(value)->empty();
    default:
      return numeric(value) != 0;
  }
}

Value plain(const Value& value) {
  const Sequence* sequence = as_sequence(value);
  return sequence == nullptr ? value : sequence->list();
}

std::vector<Value> iterate(const Value& value) {
  if (as_sequence(value) != nullptr) return iterate(plain(value));
  std::vector<Value> items;
  if (value.is_list() || value.is_map()) {
    items.reserve(value.children().size());
    for (const Value& item : value.is_map() ? value.keys() : value.items())
      items.push_back(value.inherit(item));
  } else if (value.is_string()) {
    const std::string_view text = value.as_string();
    check_list_size(count_characters(text));
    for (std::size_t begin = 0, end = 0; begin < text.size(); begin = end) {
      end = skip_characters(text, begin, 1);
      items.push_back(slice_text(value, begin, end));
    }
  } else if (!value.is_undefined() && !value.is_null()) {  // The API server writes some empty lists as null.
    throw Failure{fmt::format("can't loop over a value of type {}", type_name(value)), value.origin()};
  }
  return items;
}

std::size_t length(const Value& value) {
  if (const Sequence* sequence = as_sequence(value)) return sequence->length();
  if (value.is_string()) return count_characters(value.as_string());
  if (is_numeric(value) || as_dynamic(value) != nullptr)
    raise("a value of type {} has no length", type_name(value));
  return value.children().size();
}

std::optional<std::size_t> resolve_index(const Value& key, std::size_t size) {
  if (!key.is_int() && !key.is_bool()) return std::nullopt;
  std::int64_t index = integer_argument(key, "index");
  if (index < 0) index += static_cast<std::int64_t>(size);
  if (index < 0 || static_cast<std::size_t>(index) >= size) return std::nullopt;
  return index;
}

Value member(Machine& machine, const Value& value, const Value& key) {
  if (value.is_map()) {
    if (key.is_string()) return value.inherit(value[key.as_string()]);
    const Value* found = value.find(key);
    return found == nullptr ? Value() : value.inherit(*found);
  }
  if (value.is_list()) {
    // The pairs that `groupby` makes have names for their halves.
    if (key.is_string() && value.items().size() == 2 && value.items()[1].is_list() &&
        (key == "grouper" || key == "list")) {
      return value.inherit(value.items()[key == "list" ? 1 : 0]);
    }
    const auto index = resolve_index(key, value.items().size());
    return index ? value.inherit(value.items()[*index]) : Value();
  }
  if (value.is_string() && !key.is_string()) {
    const auto index = resolve_index(key, length(value));
    return index ? pick_characters(value, static_cast<std::int64_t>(*index), 1, 1) : Value();
  }
  if (const Sequence* sequence = as_sequence(value); sequence != nullptr && key.is_int()) {
    return key.as_int() == 0 ? sequence->first() : member(machine, sequence->list(), key);
  }
  const Dynamic* dynamic = as_dynamic(value);
  return dynamic != nullptr && key.is_string() ? dynamic->attribute(machine, key.as_string()) : Value();
}

Value member_at_path(Machine& machine, Value value, const Value& path) {
  if (path.is_undefined() || path.is_null()) return value;
  if (!path.is_string()) return member(machine, value, path);
  std::string_view rest = path.as_string();
  while (true) {
    const std::string_view step = rest.substr(0, rest.find('.'));
    std::size_t index = 0;
    const bool is_index = !step.empty() && std::from_chars(step.begin(), step.end(), index).ptr == step.end();
    if (is_index) {
      value = member(machine, value, index);
    } else {
      value = value.is_map() ? value.inherit(value[step]) : member(machine, value, step);
    }
    if (step.size() == rest.size()) return value;
    rest.remove_prefix(step.size() + 1);
  }
}

Value slice(const Value& value, const Value& start, const Value& stop, const Value& step) {
  if (value.is_undefined()) return value;
  if (!value.is_string() && !value.is_list()) raise("can't slice a value of type {}", type_name(value));
  const auto size = static_cast<std::int64_t>(length(value));
  const std::int64_t stride =
      step.is_null() ? 1 : std::clamp(integer_argument(step, "step"), -size - 1, size + 1);
  if (stride == 0) raise("a slice's step can't be zero");
  const std::int64_t lowest = stride > 0 ? 0 : -1;
  const std::int64_t highest = size + lowest;
  const auto bound = [&](const Value& given, std::string_view name, std::int64_t fallback) {
    if (given.is_null()) return fallback;
    const std::int64_t index = integer_argument(given, name);
    return std::clamp(index < 0 ? index + size : index, lowest, highest);
  };
  const std::int64_t first = bound(start, "start", stride > 0 ? lowest : highest);
  const std::int64_t end = bound(stop, "stop", stride > 0 ? highest : lowest);
  const std::int64_t count =
      std::max<std::int64_t>((end - first + stride - (stride > 0 ? 1 : -1)) / stride, 0);
  if (value.is_string()) return pick_characters(value, first, count, stride);

  std::vector<Value> items;
  items.reserve(count);
  for (std::int64_t i = 0; i < count; ++i)
    items.push_back(value.inherit(value.items()[first + (i * stride)]));
  return editable_list(std::move(items));
}

bool contains(const Value& container, const Value& item) {
  if (as_sequence(container) != nullptr) return contains(plain(container), item);
  if (container.is_map()) return container.find(item) != nullptr;
  if (container.is_list()) return std::ranges::find(container.items(), item) != container.items().end();
  if (container.is_undefined() || container.is_null()) return false;
  if (!container.is_string() || !item.is_string()) {
    raise("can't look for a value of type {} in one of type {}", type_name(item), type_name(container));
  }
  return container.as_string().find(item.as_string()) != std::string_view::npos;
}

int compare(const Value& a, const Value& b) {
  const auto order = [](auto x, auto y) { return static_cast<int>(y < x) - static_cast<int>(x < y); };
  if (a.is_int() && b.is_int()) return order(a.as_int(), b.as_int());
  if (is_numeric(a) && is_numeric(b)) return order(numeric(a), numeric(b));
  if (a.is_string() && b.is_string()) return a.as_string().compare(b.as_string());
  if (!a.is_list() || !b.is_list())
    raise("can't order a value of type {} and one of type {}", type_name(a), type_name(b));
  const auto [left, right] = std::ranges::mismatch(a.items(), b.items());
  if (left != a.items().end() && right != b.items().end()) return compare(*left, *right);
  return order(a.items().size(), b.items().size());
}

void append_sortable(std::string& bytes, const Value& value, bool ignore_case) {
  // Tags start above the terminator 0, and above the 1 that follows a 0 inside a string.
  if (value.is_undefined() || value.is_null()) {
    bytes += '\2';
  } else if (is_numeric(value)) {
    bytes += '\3';
    append_sortable_number(bytes, value);
  } else if (value.is_string()) {
    bytes += '\4';
    for (const char c : value.as_string()) {
      bytes += ignore_case && c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
      if (c == '\0') bytes += '\1';
    }
    bytes.append(2, '\0');
  } else if (value.is_list()) {
    check_text_size(bytes.size());
    bytes += '\5';
    for (const Value& item : value.items()) append_sortable(bytes, value.inherit(item), ignore_case);
    bytes += '\0';
  } else {
    throw Failure{fmt::format("a value of type {} can't be a key or be sorted", type_name(value)),
                  value.origin()};
  }
}

Value editable(Value container) {
  container.set_edit_mark(kFree);
  container.set_level(std::max(container.level(), kMaxValueNesting));
  return container;
}

Value editable_list(std::vector<Value> items) {
  check_list_size(items.size());
  return editable(Value::list(items));
}

void nests_too_deeply() { raise("the value nests more than {} levels deep", kMaxValueNesting); }

void check_list_size(std::size_t items) {
  if (items > kMaxListItems) raise("the list grows past {} items", kMaxListItems);
}

void push(std::vector<Value>& items, Value item) {
  check_list_size(items.size() + 1);
  items.push_back(std::move(item));
}

void check_edit(const Value& container, const Value& addition) {
  if (const Sequence* sequence = as_sequence(container); sequence != nullptr && sequence->maker()) {
    throw RunWhole{*sequence->maker()};
  }
  const std::uint32_t mark = container.edit_mark();
  if (mark == kFrozen) raise("this value is read-only; edit a copy made with `| list` or `dict()`");
  if (mark != kFree) throw RunWhole{mark - kFirstPinned};
  if (container.children().size() >= kMaxListItems) raise("the value grows past {} items", kMaxListItems);
  Walk walk;
  fit_below(container, addition, container.level(), walk);
}

bool pin(const Value& container, Site site) {
  if (container.edit_mark() != kFree) return false;
  if ((kFirstPinned + site) >> HeapChildren::kEditMarkBits != 0)
    raise("the templates have too many loops and filters");
  container.set_edit_mark(kFirstPinned + site);
  return true;
}

Value freeze(const Value& value) {
  Walk walk;
  return frozen_copy(value, walk);
}

}  // namespace tactile::jinja

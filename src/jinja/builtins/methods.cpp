#include "core/spelling.hpp"
#include "core/value_edits.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/comparing.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// An edit that may move every item.
void begin_edit(Machine& machine, const Value& container, const Value& addition = {}) {
  check_edit(container, addition);
  machine.spend(weight(container));
}

Value remove_at(const Value& container, std::size_t index) {
  Value removed = container.children()[index];
  erase_in_place(container, index, index + 1);
  return removed;
}

Value clear(Machine& machine, const Value& container, const Arguments& arguments) {
  arguments.expect_none();
  begin_edit(machine, container);
  erase_in_place(container, 0, container.children().size());
  return nullptr;
}

// Lists. One may be a tracked sequence, which `check_edit` turns into a list by starting over.

Value append(Machine& /*machine*/, const Value& list, const Arguments& arguments) {
  auto [item] = arguments.bind(1, "value");
  check_edit(list, item);
  list.append_in_place(std::move(item));
  return nullptr;
}

Value extend(Machine& machine, const Value& list, const Arguments& arguments) {
  for (Value& item : iterate(arguments.bind(1, "iterable")[0])) {
    machine.spend(1);
    check_edit(list, item);
    list.append_in_place(std::move(item));
  }
  return nullptr;
}

Value insert(Machine& machine, const Value& list, const Arguments& arguments) {
  const auto [given, item] = arguments.bind(2, "index", "value");
  const std::int64_t index = integer_argument(given, "index");
  check_edit(list, item);
  const std::int64_t size = std::ssize(list.items());
  const std::int64_t at = std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size);
  machine.spend((size - at) * sizeof(Value) / kBytesPerStep);
  list.append_in_place(item);
  const std::span<Value> items = items_in_place(list);
  std::rotate(items.begin() + at, items.end() - 1, items.end());
  return nullptr;
}

Value pop_item(Machine& machine, const Value& list, const Arguments& arguments) {
  const std::int64_t index = integer_argument(arguments.bind(0, "index")[0], "index", -1);
  check_edit(list, {});
  const auto at = resolve_index(index, list.items().size());
  if (!at) raise("a list of {} items has none at that index", list.items().size());
  machine.spend((list.items().size() - *at) * sizeof(Value) / kBytesPerStep);
  return remove_at(list, *at);
}

Value index_of(Machine& machine, const Value& list, const Arguments& arguments) {
  const auto [item, start, stop] = arguments.bind(1, "value", "start", "stop");
  const Value all = plain(list);
  const std::int64_t size = std::ssize(all.items());
  const auto position = [&](std::int64_t index) {
    return std::clamp<std::int64_t>(index < 0 ? index + size : index, 0, size);
  };
  machine.spend(size);
  spend_on_comparing(machine, Operator::in, item, all);
  const std::int64_t end = position(integer_argument(stop, "stop", size));
  for (std::int64_t i = position(integer_argument(start, "start", 0)); i < end; ++i) {
    if (all.items()[i] == item) return i;
  }
  blame(item, "the list doesn't hold that value");
}

Value remove(Machine& machine, const Value& list, const Arguments& arguments) {
  const auto [item] = arguments.bind(1, "value");
  check_edit(list, {});
  remove_at(list, index_of(machine, list, {{item}}).as_int());
  return nullptr;
}

Value count(Machine& machine, const Value& list, const Arguments& arguments) {
  const Value all = plain(list);
  machine.spend(weight(all));
  const auto [item] = arguments.bind(1, "value");
  spend_on_comparing(machine, Operator::in, item, all);
  return std::ranges::count(all.items(), item);
}

Value reverse(Machine& machine, const Value& list, const Arguments& arguments) {
  arguments.expect_none();
  begin_edit(machine, list);
  std::ranges::reverse(items_in_place(list));
  return nullptr;
}

Value sort(Machine& machine, const Value& list, const Arguments& arguments) {
  const auto [descending] = arguments.bind(0, "reverse");
  begin_edit(machine, list);
  std::ranges::move(sorted(machine, list, {{descending, true}}), items_in_place(list).begin());
  return nullptr;
}

Value copy_list(Machine& /*machine*/, const Value& list, const Arguments& arguments) {
  arguments.expect_none();
  return editable_list(iterate(list));
}

// Mappings. One may be undefined, since Kubernetes leaves out an empty mapping.

void put(Machine& machine, const Value& map, const Value& key, const Value& value) {
  if (key.is_undefined()) raise("the key is undefined");
  machine.spend(1);
  const Value frozen_key = freeze(key);
  for (const Value* addition : {&frozen_key, &value}) check_edit(map, *addition);
  map.set_in_place(frozen_key, value);
}

Value update(Machine& machine, const Value& map, const Arguments& arguments) {
  for (const Value& other : arguments.positional) {
    for (const Value& entry : iterate(other)) {
      if (other.is_map()) {
        put(machine, map, entry, member(machine, other, entry));
      } else if (entry.items().size() == 2) {
        put(machine, map, entry.inherit(entry.items()[0]), entry.inherit(entry.items()[1]));
      } else {
        blame(entry, "needs a mapping or a list of pairs");
      }
    }
  }
  for (const auto& [name, value] : arguments.named) put(machine, map, name, value);
  return nullptr;
}

Value get(Machine& /*machine*/, const Value& map, const Arguments& arguments) {
  const auto [key, fallback] = arguments.bind(1, "key", "default");
  if (const Value* found = map.find(key)) return map.inherit(*found);
  return fallback.is_undefined() ? nullptr : fallback;
}

Value setdefault(Machine& machine, const Value& map, const Arguments& arguments) {
  Value value = get(machine, map, arguments);
  const auto [key, fallback] = arguments.bind(1, "key", "default");
  if (map.find(key) == nullptr) put(machine, map, key, value);
  return value;
}

Value pop_member(Machine& machine, const Value& map, const Arguments& arguments) {
  const auto [key, fallback] = arguments.bind(1, "key", "default");
  begin_edit(machine, map);
  if (const Value* found = map.find(key)) return remove_at(map, found - map.values().data());
  if (fallback.is_undefined()) blame(key, "the mapping doesn't have that key");
  return fallback;
}

Value popitem(Machine& machine, const Value& map, const Arguments& arguments) {
  arguments.expect_none();
  begin_edit(machine, map);
  if (map.keys().empty()) raise("the mapping is empty");
  return editable_list({map.keys().back(), remove_at(map, map.keys().size() - 1)});
}

template <bool Keys, bool Values>
Value entries(Machine& /*machine*/, const Value& map, const Arguments& arguments) {
  arguments.expect_none();
  std::vector<Value> all;
  all.reserve(map.keys().size());
  for (std::size_t i = 0; i < map.keys().size(); ++i) {
    std::array pair = {map.inherit(map.keys()[i]), map.inherit(map.values()[i])};
    all.push_back(Keys && Values ? editable(Value::list(pair)) : std::move(pair[Keys ? 0 : 1]));
  }
  return editable_list(std::move(all));
}

Value copy_map(Machine& machine, const Value& map, const Arguments& arguments) {
  arguments.expect_none();
  return make_dict(machine, {{map}});
}

constexpr std::array kListMethods = {
    Filter{"append", append}, Filter{"clear", clear},     Filter{"copy", copy_list}, Filter{"count", count},
    Filter{"extend", extend}, Filter{"index", index_of},  Filter{"insert", insert},  Filter{"pop", pop_item},
    Filter{"remove", remove}, Filter{"reverse", reverse}, Filter{"sort", sort},
};

constexpr std::array kMapMethods = {
    Filter{"get", get},
    Filter{"items", entries<true, true>},
    Filter{"keys", entries<true, false>},
    Filter{"values", entries<false, true>},
    Filter{"clear", clear},
    Filter{"copy", copy_map},
    Filter{"pop", pop_member},
    Filter{"popitem", popitem},
    Filter{"setdefault", setdefault},
    Filter{"update", update},
};

std::span<const Filter> methods_of(const Value& object) {
  if (object.is_string()) return string_methods();
  if (object.is_map() || object.is_undefined()) return kMapMethods;
  if (object.is_list() || as_sequence(object) != nullptr) return kListMethods;
  return {};
}

}  // namespace

std::span<const Filter> list_methods() { return kListMethods; }
std::span<const Filter> map_methods() { return kMapMethods; }

Value make_dict(Machine& machine, const Arguments& arguments) {
  Value map = editable(Value::map());
  update(machine, map, arguments);
  return map;
}

Value call_method(Machine& machine, const Value& object, std::string_view name, const Arguments& arguments) {
  const std::span<const Filter> methods = methods_of(object);
  if (const auto method = std::ranges::find(methods, name, &Filter::name); method != methods.end()) {
    Value result = method->apply(machine, object, arguments);
    // A lookup costs the same whatever it finds.
    const bool looks_up = method->apply == get || method->apply == setdefault;
    if (!looks_up) machine.spend((object.as_string().size() / kBytesPerStep) + weight(result));
    return result;
  }
  if (methods.empty() && as_dynamic(object) != nullptr) {
    return as_dynamic(object)->call_method(machine, name, arguments);
  }
  std::vector<std::string_view> names;
  for (const Filter& method : methods) names.push_back(method.name);
  raise("a value of type {} has no method '{}'{}", type_name(object), name, did_you_mean(name, names));
}

}  // namespace tactile::jinja

#include <unordered_set>

#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

class ValueSet {
 public:
  explicit ValueSet(Machine& machine) : machine_(machine) {}
  /// Returns whether it is new.
  bool add(const Value& value) { return values_.insert(counted(value)).second; }
  bool has(const Value& value) { return values_.contains(counted(value)); }

 private:
  struct Hash {
    std::size_t operator()(const Value& value) const { return value.hash(); }
  };

  Value counted(const Value& value) { return as_data(machine_, value); }

  Machine& machine_;
  std::unordered_set<Value, Hash> values_;
};

Value unique(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [case_sensitive, attribute] = arguments.bind(0, "case_sensitive", "attribute");
  ValueSet seen(machine);
  std::vector<Value> kept;
  for (Value& item : iterate(input)) {
    const Value key = member_at_path(machine, item, attribute);
    if (seen.add(key.is_string() && !truth(case_sensitive) ? change_case(key, Case::lower) : key)) {
      kept.push_back(std::move(item));
    }
  }
  return editable_list(std::move(kept));
}

Value set_union(Machine& machine, const Value& input, const Arguments& arguments) {
  std::vector<Value> all = iterate(input);
  for (Value& item : iterate(arguments.bind(1, "other")[0])) push(all, std::move(item));
  return unique(machine, editable_list(std::move(all)), {{true}});
}

template <bool Shared>
Value set_part(Machine& machine, const Value& input, const Arguments& arguments) {
  ValueSet others(machine);
  for (const Value& item : iterate(arguments.bind(1, "other")[0])) others.add(item);
  std::vector<Value> kept = iterate(input);
  std::erase_if(kept, [&](const Value& item) { return others.has(item) != Shared; });
  return unique(machine, editable_list(std::move(kept)), {{true}});
}

void add_flat(Machine& machine, std::vector<Value>& flat, const Value& list, std::int64_t levels,
              bool skip_nulls) {
  for (Value& item : iterate(list)) {
    machine.spend(1);
    if (levels != 0 && (item.is_list() || as_sequence(item) != nullptr)) {
      add_flat(machine, flat, item, levels - 1, skip_nulls);
    } else if (!skip_nulls || is_given(item)) {
      push(flat, std::move(item));
    }
  }
}

Value flatten(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [levels, skip_nulls] = arguments.bind(0, "levels", "skip_nulls");
  std::vector<Value> flat;
  add_flat(machine, flat, input,
           is_given(levels) ? std::max<std::int64_t>(integer_argument(levels, "levels"), 0) : -1,
           skip_nulls.is_undefined() || truth(skip_nulls));
  return editable_list(std::move(flat));
}

Value zip(Machine& machine, const Value& input, const Arguments& arguments) {
  Arguments{{}, arguments.named}.expect_none();
  std::vector<Value> rows = iterate(input);
  for (Value& row : rows) row = editable_list({row});
  for (const Value& other : arguments.positional) {
    std::vector<Value> column = iterate(other);
    machine.spend(column.size());
    rows.resize(std::min(rows.size(), column.size()));
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i].append_in_place(std::move(column[i]));
  }
  return editable_list(std::move(rows));
}

void require_mapping(const Value& value) {
  if (is_given(value) && !value.is_map()) blame(value, "needs a mapping, not {}", type_name(value));
}

struct Merge {
  Machine& machine;
  bool recursive;
  Value lists;

  [[nodiscard]] Value members(const Value& old, const Value& added) const {
    if (recursive && old.is_map() && added.is_map()) return mappings(old, added);
    if (!old.is_list() || !added.is_list() || lists == "replace") return added;
    if (lists == "keep") return old;
    machine.spend(weight(old) + weight(added));
    return lists == "append" ? apply(Operator::add, old, added) : apply(Operator::add, added, old);
  }

  [[nodiscard]] Value mappings(const Value& old, const Value& added) const {
    require_mapping(old);
    require_mapping(added);
    Value merged = make_dict(machine, {{old}});
    machine.spend(weight(added));
    for (const Value& key : iterate(added)) {
      merged.set_in_place(key, members(member(machine, merged, key), member(machine, added, key)));
    }
    return merged;
  }
};

Value combine(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [recursive, lists] = Arguments{{}, arguments.named}.bind(0, "recursive", "list_merge");
  const Merge merge{machine, truth(recursive), lists.is_undefined() ? "replace" : lists};
  if (merge.lists != "replace" && lists != "keep" && lists != "append" && lists != "prepend") {
    raise("'list_merge' must be 'replace', 'keep', 'append' or 'prepend'");
  }
  std::vector<Value> all = {input};
  all.insert(all.end(), arguments.positional.begin(), arguments.positional.end());
  Value merged = editable(Value::map());
  for (const Value& each : iterate(flatten(machine, editable_list(std::move(all)), {{1}}))) {
    merged = merge.mappings(merged, each);
  }
  return merged;
}

std::array<Value, 2> item_names(const Arguments& arguments) {
  const auto [key, value] = arguments.bind(0, "key_name", "value_name");
  return {key.is_undefined() ? "key" : freeze(key), value.is_undefined() ? "value" : freeze(value)};
}

Value dict2items(Machine& machine, const Value& input, const Arguments& arguments) {
  require_mapping(input);
  const auto [key_name, value_name] = item_names(arguments);
  std::vector<Value> items = iterate(input);
  for (Value& key : items)
    key = editable(Value::map({{key_name, key}, {value_name, member(machine, input, key)}}));
  return editable_list(std::move(items));
}

Value items2dict(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [key_name, value_name] = item_names(arguments);
  std::vector<Value> pairs = iterate(input);
  for (Value& item : pairs) {
    if (item.find(key_name) == nullptr || item.find(value_name) == nullptr)
      blame(item, "an item lacks its key or its value");
    item = editable_list({member(machine, item, key_name), member(machine, item, value_name)});
  }
  return make_dict(machine, {{editable_list(std::move(pairs))}});
}

constexpr std::array kFilters = {
    Filter{"combine", combine},
    Filter{"dict2items", dict2items},
    Filter{"difference", set_part<false>},
    Filter{"flatten", flatten},
    Filter{"intersect", set_part<true>},
    Filter{"items2dict", items2dict},
    Filter{"union", set_union},
    Filter{"unique", unique},
    Filter{"zip", zip},
};

}  // namespace

std::span<const Filter> collection_filters() { return kFilters; }

}  // namespace tactile::jinja

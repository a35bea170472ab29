#include "jinja/builtins/builtins.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

struct Keyed {
  std::string key;
  std::size_t place;
  Value item;
};

/// How to order items: by the members at some paths, which commas separate.
class Order {
 public:
  Order(const Value& attribute, const Value& case_sensitive, bool descending = false)
      : ignore_case_(!truth(case_sensitive)), descending_(descending) {
    std::string_view paths = attribute.as_string();
    for (std::size_t comma = paths.find(','); comma != std::string_view::npos; comma = paths.find(',')) {
      paths_.emplace_back(paths.substr(0, comma));
      paths.remove_prefix(comma + 1);
    }
    paths_.push_back(paths_.empty() ? attribute : Value(paths));
  }

  /// From the arguments of `sort`.
  static Order of(const Arguments& arguments) {
    const auto [descending, case_sensitive, attribute] =
        arguments.bind(0, "reverse", "case_sensitive", "attribute");
    return {attribute, case_sensitive, truth(descending)};
  }

  std::string key(Machine& machine, const Value& item) const {
    std::string bytes;
    for (const Value& path : paths_) {
      const Value part = member_at_path(machine, item, path);
      append_sortable(bytes, part, ignore_case_ && part.is_string());
    }
    if (descending_) {
      for (char& byte : bytes) byte = static_cast<char>(~byte);
    }
    machine.spend(1 + (bytes.size() / kBytesPerStep));
    return bytes;
  }

  /// The items with their keys, in order. Equal ones stay as they were.
  std::vector<Keyed> arrange(Machine& machine, std::vector<Value> items) const {
    std::vector<Keyed> keyed;
    keyed.reserve(items.size());
    for (Value& item : items) keyed.push_back({key(machine, item), keyed.size(), std::move(item)});
    std::ranges::sort(keyed, {}, [](const Keyed& each) { return std::tie(each.key, each.place); });
    return keyed;
  }

 private:
  boost::container::small_vector<Value, 2> paths_;
  bool ignore_case_;
  bool descending_;
};

Value sort(Machine& machine, const Value& input, const Arguments& arguments) {
  return editable_list(sorted(machine, input, arguments));
}

Value dictsort(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [case_sensitive, by, descending] = arguments.bind(0, "case_sensitive", "by", "reverse");
  if (!by.is_undefined() && by != "key" && by != "value") raise("'by' must be 'key' or 'value'");
  return sort(machine, call_method(machine, input, "items", {}),
              {{descending, case_sensitive, by == "value" ? 1 : 0}});
}

template <bool Largest>
Value extreme(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [case_sensitive, attribute] = arguments.bind(0, "case_sensitive", "attribute");
  const Order order(attribute, case_sensitive, Largest);
  Value best;
  std::string best_key;
  for (Value& item : iterate(input)) {
    std::string key = order.key(machine, item);
    if (!best_key.empty() && key >= best_key) continue;
    best_key = std::move(key);
    best = std::move(item);
  }
  return best;
}

Value groupby(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [attribute, fallback, case_sensitive] =
      arguments.bind(1, "attribute", "default", "case_sensitive");
  std::vector<Value> labelled = iterate(input);
  for (Value& item : labelled) {
    const Value label = member_at_path(machine, item, attribute);
    item = editable_list({label.is_undefined() && is_given(fallback) ? fallback : label, item});
  }
  const auto keyed = Order(0, case_sensitive).arrange(machine, std::move(labelled));
  std::vector<Value> groups;
  for (std::size_t i = 0; i < keyed.size(); ++i) {
    const std::span<const Value> pair = keyed[i].item.items();
    if (i == 0 || keyed[i].key != keyed[i - 1].key)
      groups.push_back(editable_list({pair[0], editable_list({})}));
    groups.back().items()[1].append_in_place(pair[1]);
  }
  return editable_list(std::move(groups));
}

constexpr std::array kFilters = {
    Filter{"dictsort", dictsort},
    Filter{"groupby", groupby},
    Filter{"max", extreme<true>},
    Filter{"min", extreme<false>},
    Filter{"sort", sort, Filter::Tracking::sort},
};

}  // namespace

std::span<const Filter> order_filters() { return kFilters; }

std::vector<Value> sorted(Machine& machine, const Value& input, const Arguments& arguments) {
  auto keyed = Order::of(arguments).arrange(machine, iterate(input));
  std::vector<Value> items;
  items.reserve(keyed.size());
  for (Keyed& each : keyed) items.push_back(std::move(each.item));
  return items;
}

std::string sort_key(Machine& machine, const Value& item, const Arguments& arguments) {
  return Order::of(arguments).key(machine, item);
}

}  // namespace tactile::jinja

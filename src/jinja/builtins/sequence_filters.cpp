#include <map>
#include <set>

#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

using Tracking = Filter::Tracking;

Value length_filter(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return length(input);
}

template <int Index>
Value end_item(Machine& machine, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return member(machine, input.is_map() ? editable_list(iterate(input)) : input, Index);
}

Value list(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return editable_list(iterate(input));
}

Value reverse(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return slice(input.is_string() ? input : editable_list(iterate(input)), nullptr, nullptr, -1);
}

Value items(Machine& machine, const Value& input, const Arguments& arguments) {
  return call_method(machine, input, "items", arguments);
}

std::vector<Value> attributes(Machine& machine, const Value& input, const Value& path) {
  std::vector<Value> values = iterate(input);
  for (Value& value : values) value = member_at_path(machine, value, path);
  return values;
}

Value join_filter(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [separator, attribute] = arguments.bind(0, "d", "attribute");
  return join(attributes(machine, input, attribute), separator);
}

Value sum(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [attribute, start] = arguments.bind(0, "attribute", "start");
  Value total = start.is_undefined() ? 0 : start;
  for (const Value& value : attributes(machine, input, attribute)) total = apply(Operator::add, total, value);
  return total;
}

/// The arguments after the first `count`, which go to the filter or test that those name.
Arguments after(const Arguments& arguments, std::size_t count) {
  return {{arguments.positional.begin() + static_cast<std::ptrdiff_t>(count), arguments.positional.end()},
          arguments.named};
}

Value map(Machine& machine, const Value& input, const Arguments& arguments) {
  if (arguments.positional.empty()) {
    const auto [attribute, fallback] = arguments.bind(1, "attribute", "default");
    std::vector<Value> values = attributes(machine, input, attribute);
    std::ranges::replace_if(values, &Value::is_undefined, fallback);
    return editable_list(std::move(values));
  }
  const std::string_view name = arguments.positional[0].as_string();
  const Filter* filter = machine.program().vocabulary().filter(name);
  if (filter == nullptr) raise("there is no filter '{}'", name);
  const Arguments rest = after(arguments, 1);
  std::vector<Value> values = iterate(input);
  for (Value& value : values) {
    value = filter->apply(machine, filter->tracking == Tracking::untouched ? value : plain(value), rest);
  }
  return editable_list(std::move(values));
}

template <bool Keep, bool ByAttribute>
Value select(Machine& machine, const Value& input, const Arguments& arguments) {
  constexpr std::size_t kTestAt = ByAttribute ? 1 : 0;
  if (ByAttribute && arguments.positional.empty()) raise("needs the name of an attribute");
  const Filter* test = nullptr;
  Arguments rest;
  if (arguments.positional.size() > kTestAt) {
    const std::string_view name = arguments.positional[kTestAt].as_string();
    test = machine.program().vocabulary().test(name);
    if (test == nullptr) raise("there is no test '{}'", name);
    rest = after(arguments, kTestAt + 1);
  }
  std::vector<Value> values = iterate(input);
  std::erase_if(values, [&](const Value& item) {
    const Value tested = ByAttribute ? member_at_path(machine, item, arguments.positional[0]) : item;
    return truth(test == nullptr ? tested : test->apply(machine, tested, rest)) != Keep;
  });
  return editable_list(std::move(values));
}

std::string key_of(Machine& machine, const Value& item, const Value& attribute, const Value& case_sensitive) {
  std::string key;
  const auto add = [&](const Value& path) {
    append_sortable(key, member_at_path(machine, item, path), !truth(case_sensitive));
  };
  std::string_view paths = attribute.as_string();
  for (std::size_t comma = paths.find(','); comma != std::string_view::npos; comma = paths.find(',')) {
    add(paths.substr(0, comma));
    paths.remove_prefix(comma + 1);
  }
  add(paths.size() < attribute.as_string().size() ? Value(paths) : attribute);
  return key;
}

Value sort(Machine& machine, const Value& input, const Arguments& arguments) {
  std::multimap<std::string, Value> keyed;  // Keeps equal keys in their order.
  for (const Value& item : iterate(input)) keyed.emplace(sort_key(machine, item, arguments), item);
  std::vector<Value> values;
  values.reserve(keyed.size());
  for (auto& [key, item] : keyed) values.push_back(std::move(item));
  return editable_list(std::move(values));
}

Value dictsort(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [case_sensitive, by, descending] = arguments.bind(0, "case_sensitive", "by", "reverse");
  return sort(machine, items(machine, input, {}), {{descending, case_sensitive, by == "value" ? 1 : 0}});
}

template <bool Largest>
Value extreme(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [case_sensitive, attribute] = arguments.bind(0, "case_sensitive", "attribute");
  return member(machine, sort(machine, input, {{Largest, case_sensitive, attribute}}), 0);
}

Value unique(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto options = arguments.bind(0, "case_sensitive", "attribute");
  std::set<std::string> seen;
  std::vector<Value> values = iterate(input);
  std::erase_if(values, [&](const Value& item) {
    return !seen.insert(key_of(machine, item, options[1], options[0])).second;
  });
  return editable_list(std::move(values));
}

constexpr std::array kFilters = {
    Filter{"count", length_filter, Tracking::untouched},
    Filter{"dictsort", dictsort},
    Filter{"first", end_item<0>, Tracking::untouched},
    Filter{"items", items},
    Filter{"join", join_filter},
    Filter{"last", end_item<-1>},
    Filter{"length", length_filter, Tracking::untouched},
    Filter{"list", list, Tracking::copy},
    Filter{"map", map, Tracking::per_item},
    Filter{"max", extreme<true>},
    Filter{"min", extreme<false>},
    Filter{"reject", select<false, false>, Tracking::per_item},
    Filter{"rejectattr", select<false, true>, Tracking::per_item},
    Filter{"reverse", reverse},
    Filter{"select", select<true, false>, Tracking::per_item},
    Filter{"selectattr", select<true, true>, Tracking::per_item},
    Filter{"sort", sort, Tracking::sort},
    Filter{"sum", sum},
    Filter{"unique", unique},
};

}  // namespace

std::span<const Filter> sequence_filters() { return kFilters; }

std::string sort_key(Machine& machine, const Value& item, const Arguments& arguments) {
  const auto [descending, case_sensitive, attribute] =
      arguments.bind(0, "reverse", "case_sensitive", "attribute");
  std::string key = key_of(machine, item, attribute, case_sensitive);
  if (truth(descending)) {
    for (char& byte : key) byte = static_cast<char>(~byte);
  }
  return key;
}

std::optional<std::pair<Value, Value>> equality_selection(const Refinement& refinement) {
  const auto& given = refinement.arguments.positional;
  if (refinement.filter->name != "selectattr" || given.size() != 3 || !refinement.arguments.named.empty() ||
      (given[1] != "eq" && given[1] != "equalto" && given[1] != "==") ||
      !(given[2].is_string() || given[2].is_int())) {
    return std::nullopt;
  }
  return std::pair(given[0], given[2]);
}

}  // namespace tactile::jinja

#include "core/spelling.hpp"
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
  const bool is_indexed = input.is_list() || input.is_string() || as_sequence(input) != nullptr;
  return member(machine, is_indexed ? input : editable_list(iterate(input)), Index);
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
  const std::vector<Value> items = attributes(machine, input, attribute);
  return items.empty() ? derive_text(input, "") : join(items, separator);
}

Value sum(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [attribute, start] = arguments.bind(0, "attribute", "start");
  Value total = start.is_undefined() ? 0 : start;
  for (const Value& value : attributes(machine, input, attribute)) {
    total = apply(Operator::add, total, value);
    machine.spend(weight(total));
  }
  return total;
}

/// The arguments after the first `count`, which go to the filter or test that those name.
Arguments after(const Arguments& arguments, std::size_t count) {
  return {{arguments.positional.begin() + static_cast<std::ptrdiff_t>(count), arguments.positional.end()},
          arguments.named};
}

const Filter* choose(std::string_view kind, const Value& name,
                     const std::map<std::string_view, const Filter*>& known) {
  // It could choose `safe`.
  if (source_of(name) != kAuthor) blame(name, "outside text can't name a {}", kind);
  if (const auto found = known.find(name.as_string()); found != known.end()) return found->second;
  raise("there is no {} '{}'{}", kind, name.as_string(), did_you_mean(name.as_string(), names_in(known)));
}

Value map(Machine& machine, const Value& input, const Arguments& arguments) {
  if (arguments.positional.empty()) {
    const auto [attribute, fallback] = arguments.bind(1, "attribute", "default");
    std::vector<Value> values = attributes(machine, input, attribute);
    if (is_given(fallback)) std::ranges::replace_if(values, &Value::is_undefined, fallback);
    return editable_list(std::move(values));
  }
  const Filter* filter = choose("filter", arguments.positional[0], machine.program().vocabulary().filters());
  const Arguments rest = after(arguments, 1);
  std::vector<Value> values = iterate(input);
  for (Value& value : values) {
    machine.spend(weight(value));
    value = filter->apply(machine, filter->tracking == Tracking::untouched ? value : plain(value), rest);
    machine.spend(weight(value));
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
    test = choose("test", arguments.positional[kTestAt], machine.program().vocabulary().tests());
    rest = after(arguments, kTestAt + 1);
  }
  std::vector<Value> values = iterate(input);
  std::erase_if(values, [&](const Value& item) {
    const Value tested = ByAttribute ? member_at_path(machine, item, arguments.positional[0]) : item;
    return truth(test == nullptr ? tested : test->apply(machine, tested, rest)) != Keep;
  });
  return editable_list(std::move(values));
}

/// A list of `part`, which `fill`, if given, brings up to `size`.
Value filled(Machine& machine, std::span<const Value> part, std::size_t size, const Value& fill) {
  if (!is_given(fill)) size = part.size();
  check_list_size(size);
  machine.spend(size + 1);
  std::vector<Value> values(part.begin(), part.end());
  values.resize(size, fill);
  return editable_list(std::move(values));
}

Value batch(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [given, fill] = arguments.bind(1, "linecount", "fill_with");
  const std::size_t size = positive_argument(given, "linecount");
  const std::vector<Value> values = iterate(input);
  std::vector<Value> batches;
  for (std::size_t at = 0; at < values.size(); at += size) {
    const auto part = std::span(values).subspan(at, std::min(size, values.size() - at));
    batches.push_back(filled(machine, part, size, fill));
  }
  return editable_list(std::move(batches));
}

Value slice_filter(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [given, fill] = arguments.bind(1, "slices", "fill_with");
  const std::size_t count = positive_argument(given, "slices");
  check_list_size(count);
  const std::vector<Value> values = iterate(input);
  const std::size_t shorter = values.size() / count;
  std::vector<Value> columns;
  for (std::size_t at = 0; columns.size() < count;) {
    const std::size_t size = shorter + (columns.size() < values.size() % count ? 1 : 0);
    columns.push_back(filled(machine, std::span(values).subspan(at, size), shorter + 1, fill));
    at += size;
  }
  return editable_list(std::move(columns));
}

constexpr std::array kFilters = {
    Filter{"batch", batch},
    Filter{"count", length_filter, Tracking::untouched},
    Filter{"first", end_item<0>, Tracking::untouched},
    Filter{"items", items},
    Filter{"join", join_filter},
    Filter{"last", end_item<-1>},
    Filter{"length", length_filter, Tracking::untouched},
    Filter{"list", list, Tracking::copy},
    Filter{"map", map, Tracking::per_item},
    Filter{"reject", select<false, false>, Tracking::per_item},
    Filter{"rejectattr", select<false, true>, Tracking::per_item},
    Filter{"reverse", reverse},
    Filter{"select", select<true, false>, Tracking::per_item},
    Filter{"selectattr", select<true, true>, Tracking::per_item},
    Filter{"slice", slice_filter},
    Filter{"sum", sum},
};

}  // namespace

std::span<const Filter> sequence_filters() { return kFilters; }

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

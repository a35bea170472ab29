#pragma once

#include <span>

#include "jinja/dynamic.hpp"

namespace tactile::jinja {

class Program;

// Filters, tests and methods all have the form of a Filter. Each table has a file of its own.
std::span<const Filter> collection_filters();
std::span<const Filter> conversion_filters();
std::span<const Filter> data_filters();
std::span<const Filter> number_filters();
std::span<const Filter> order_filters();
std::span<const Filter> regex_filters();
std::span<const Filter> sequence_filters();
std::span<const Filter> text_filters();
std::span<const Filter> unit_filters();
std::span<const Filter> url_filters();

std::span<const Filter> general_tests();
std::span<const Filter> address_tests();
std::span<const Filter> regex_tests();

std::span<const Filter> string_methods();
std::span<const Filter> list_methods();
std::span<const Filter> map_methods();

constexpr Filter test_entry(std::string_view name, decltype(Filter::apply) apply) {
  return {name, apply, Filter::Tracking::untouched};
}

struct GlobalFunction {
  std::string_view name;
  Value (*call)(Machine& machine, const Arguments& arguments);
};

std::span<const GlobalFunction> functions();
void define_functions(Program& program);
Value call_method(Machine& machine, const Value& object, std::string_view name, const Arguments& arguments);

/// For an `input` that is not as `expected`: the argument `default`, or without one an error.
Value fall_back(const Value& input, const Value& fallback, std::string_view expected);
/// A frozen copy for work that walks all of `value`, which is paid for and no larger than a text may be.
Value as_data(Machine& machine, const Value& value);
/// A new mapping, as Python's `dict` makes it.
Value make_dict(Machine& machine, const Arguments& arguments);
/// The items of `input`, as the filter `sort(arguments)` orders them.
std::vector<Value> sorted(Machine& machine, const Value& input, const Arguments& arguments);
/// The bytes by which `sort(arguments)` places `item`.
std::string sort_key(Machine& machine, const Value& item, const Arguments& arguments);

/// The path and the value, if `refinement` keeps the items whose attribute equals a scalar.
std::optional<std::pair<Value, Value>> equality_selection(const Refinement& refinement);

}  // namespace tactile::jinja

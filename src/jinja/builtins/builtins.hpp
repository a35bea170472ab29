#pragma once

#include <span>

#include "jinja/dynamic.hpp"

namespace tactile::jinja {

class Program;

std::span<const Filter> text_filters();
std::span<const Filter> sequence_filters();
std::span<const Filter> conversion_filters();
std::span<const Filter> tests();
/// `range`, `dict` and `namespace`.
void define_functions(Program& program);
Value call_method(Machine& machine, const Value& object, std::string_view name, const Arguments& arguments);

/// The bytes by which `sort(arguments)` places `item`.
std::string sort_key(Machine& machine, const Value& item, const Arguments& arguments);

/// The path and the value, if `refinement` keeps the items whose attribute equals a scalar.
std::optional<std::pair<Value, Value>> equality_selection(const Refinement& refinement);

}  // namespace tactile::jinja

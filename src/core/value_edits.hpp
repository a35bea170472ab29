#pragma once

#include "core/value.hpp"

/// Further edits of a list or map that is not frozen. Every copy sees them.
namespace tactile {

/// Removes the items or members at [begin, end).
void erase_in_place(const Value& container, std::size_t begin, std::size_t end);
/// The items, to reorder or replace.
std::span<Value> items_in_place(const Value& list);

}  // namespace tactile

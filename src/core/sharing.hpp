#pragma once

#include <span>
#include <string_view>

#include "core/value.hpp"

/// Makes values that share memory with similar ones made lately on the same thread.
/// Objects of one kind repeat their keys, many of their strings and whole small parts. The caches are
/// bounded.
namespace tactile::sharing {

Value string(std::string_view text);

/// Moves from `items`.
Value list(std::span<Value> items);

/// `keys` are strings. Of two equal keys, the later value stays. Moves from `values`.
Value map(std::span<const Value> keys, std::span<Value> values);

}  // namespace tactile::sharing

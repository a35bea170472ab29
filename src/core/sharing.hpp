#pragma once

#include <span>
#include <string_view>

#include "core/value.hpp"

/// Makes values that share memory with similar ones made lately on the same thread.
/// Objects of one kind repeat their keys and many of their strings. The caches are bounded.
namespace tactile::sharing {

Value string(std::string_view text);

/// `keys` are strings. Of two equal keys, the later value stays. Moves from `values`.
Value map(std::span<const Value> keys, std::span<Value> values);

}  // namespace tactile::sharing

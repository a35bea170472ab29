#pragma once

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile::offline {

/// The object as an API server would hand it back, as far as routing is concerned: keys in order, no
/// null fields, a namespace if its kind has one, and the defaults of Secrets, Services and endpoints.
/// Refuses a missing name, and labels, annotations and Secret data of the wrong type.
Result<Value> as_stored(const Value& manifest, bool namespaced);

}  // namespace tactile::offline

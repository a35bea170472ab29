#pragma once

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile::offline {

/// The object as an API server would hand it back, as far as routing is concerned: keys in order, no
/// null fields, a namespace if its kind has one, and the defaults of Secrets, Services, Namespaces, endpoints
/// and a CRD's `schema`. Refuses a missing name, and labels, annotations, ports and Secret data of the wrong
/// type.
Result<Value> as_stored(const Value& manifest, bool namespaced, const Value& schema = {});

/// An object of `as_stored` once it is applied over `stored`, which may be undefined. It keeps what the API
/// server had added. A new one is created `now`, and so loses any clash with those that were there.
Value as_applied(const Value& object, const Value& stored, std::string_view now);

}  // namespace tactile::offline

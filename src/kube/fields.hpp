#pragma once

#include <string_view>

#include "core/value.hpp"

namespace tactile::kube {

/// Whether `whole` has all that `part` has. Mappings may have more members, as the server adds defaults;
/// lists must have the same length.
bool is_part_of(const Value& part, const Value& whole);

/// With a label or an annotation set. `field` is "labels" or "annotations".
Value with_metadata_entry(const Value& object, std::string_view field, std::string_view key, Value value);
/// With an annotation that holds its hash, by which `is_part_of` also notices a field that is no longer
/// wanted.
Value with_applied_hash(const Value& object);
/// Its owner reference that is marked as the controller. Undefined if none is.
Value controller_of(const Value& object);

/// What `manager` owns of `object` by server-side apply, in the form of `fieldsV1`. Undefined if nothing.
Value applied_fields(const Value& object, std::string_view manager, std::string_view subresource = "");

}  // namespace tactile::kube

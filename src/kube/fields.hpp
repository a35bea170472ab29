#pragma once

#include <string_view>

#include "core/value.hpp"
#include "kube/api.hpp"

namespace tactile::kube {

/// Whether `whole` has all that `part` has. Mappings may have more members, as the server adds defaults;
/// lists must have the same length.
bool is_part_of(const Value& part, const Value& whole);

/// `wanted`, a status whose lists are shared, with the items of `actual` that are other writers'. Ours are
/// those of which `own` is a part. Where they are the wanted ones, `actual`'s list stays as it is.
Value with_others_items(const Value& wanted, const Value& actual, const Value& own);

/// With a label or an annotation set. `field` is "labels" or "annotations".
Value with_metadata_entry(const Value& object, std::string_view field, std::string_view key, Value value);
/// With an annotation that holds its hash, by which `is_part_of` also notices a field that is no longer
/// wanted.
Value with_applied_hash(const Value& object);
/// Makes an apply of `wanted` fail with a conflict if another object than `existing`, or than none, has the
/// name.
Value only_over(const Value& existing, const Value& wanted);
/// Of that very object, and not of another that has taken its name.
Request deletion_of(const Resource& resource, const Value& object);
/// `stored` with the changes from `before` to `after`, which are what a struct knows of it. A condition whose
/// `status` changes loses its old time.
Value with_edits(const Value& stored, const Value& before, const Value& after);
/// Its owner reference that is marked as the controller. Undefined if none is.
Value controller_of(const Value& object);

/// What `manager` owns of `object` by server-side apply, in the form of `fieldsV1`. Undefined if nothing.
Value applied_fields(const Value& object, std::string_view manager, std::string_view subresource = "");

}  // namespace tactile::kube

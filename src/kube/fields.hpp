#pragma once

#include <string_view>

#include "core/value.hpp"

namespace tactile::kube {

/// Whether `whole` has all that `part` has. Mappings may have more members, as the server adds defaults;
/// lists must have the same length.
bool is_part_of(const Value& part, const Value& whole);

/// What `manager` owns of `object` by server-side apply, in the form of `fieldsV1`. Undefined if nothing.
Value applied_fields(const Value& object, std::string_view manager, std::string_view subresource = "");

}  // namespace tactile::kube

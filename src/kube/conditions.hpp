#pragma once

#include <string>

#include "core/value.hpp"

namespace tactile::kube {

/// The time, as the API writes it.
std::string timestamp_now();

/// Gives a `lastTransitionTime` to each entry of a list `conditions`, at any depth, that has none: that of
/// the observed condition of the same type and status, else the present. An item of an enclosing list is
/// paired with the observed one that agrees in its `name`, its `controllerName` and each `...Ref`.
Value stamp_conditions(const Value& wanted_status, const Value& observed_status);

}  // namespace tactile::kube

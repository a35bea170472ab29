#pragma once

#include <string>
#include <string_view>

#include "kube/api.hpp"

namespace tactile::kube {

/// Creates a Warning Event on `object`, with the message cut to the API's limit. Its name is a hash of
/// what it says, so a restart or a replica adds no second one: it gets `kConflict`, and changes nothing.
Request warning_event(const Value& object, std::string_view reason, std::string message);

}  // namespace tactile::kube

#pragma once

#include <span>
#include <string>

#include "core/value.hpp"

namespace tactile {

/// A YAML document for each value, in block style. Undefined members are left out.
std::string to_yaml(std::span<const Value> documents);

}  // namespace tactile

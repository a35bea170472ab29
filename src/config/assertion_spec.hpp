#pragma once

#include "config/field.hpp"
#include "config/tests.hpp"

namespace tactile::config {

Assertion read_assertion(const Field& field);

}  // namespace tactile::config

#pragma once

#include "config/config.hpp"

namespace tactile::config {

/// Ports, durations, and the fields that a chosen mode requires. `for_fleet` is any run but `--local`.
Errors check_settings(const Config& config, bool for_fleet);
Errors check_json_paths(const Config& config);

/// Sorted by position.
Errors in_order(Errors errors);

}  // namespace tactile::config

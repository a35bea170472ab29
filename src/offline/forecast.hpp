#pragma once

#include <string>

#include "core/file_delta.hpp"
#include "haproxy/command.hpp"
#include "haproxy/version.hpp"

namespace tactile::offline {

/// What an agent does about a change.
struct Forecast {
  /// If there is one, there are no commands.
  std::string reload_reason;
  haproxy::Batch commands;
  /// Those that follow the grace period.
  haproxy::Batch removals;
};

/// For an HAProxy that has just loaded `before`. Neither text has a fault.
Forecast forecast(const FileSet& before, const FileSet& after, haproxy::Version version);

}  // namespace tactile::offline

#pragma once

#include <string>
#include <string_view>

#include "core/result.hpp"

namespace tactile::controller {

/// The first valid configuration is there.
struct ControllerStartedEvent {
  static constexpr std::string_view kName = "ControllerStarted";
};

struct ControllerShutdownEvent {
  static constexpr std::string_view kName = "ControllerShutdown";
  std::string reason;
  /// With any, the process exits with a failure.
  Errors errors;
};

}  // namespace tactile::controller

#pragma once

#include <optional>

#include "config/config.hpp"

namespace tactile::controller {

/// What the command line says, which wins over any configuration.
struct Overrides {
  std::optional<int> http_port;
  std::optional<int> https_port;
  std::optional<int> healthz_port;
  std::optional<int> metrics_port;
  std::optional<int> debug_port;
  std::optional<int> webhook_port;

  [[nodiscard]] config::ControllerSettings applied_to(config::ControllerSettings settings) const {
    settings.healthz_port = healthz_port.value_or(settings.healthz_port);
    settings.metrics_port = metrics_port.value_or(settings.metrics_port);
    settings.debug_port = debug_port.value_or(settings.debug_port);
    settings.webhook_port = webhook_port.value_or(settings.webhook_port);
    return settings;
  }
};

}  // namespace tactile::controller

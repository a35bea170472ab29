#pragma once

#include <optional>

namespace tactile::controller {

/// What the command line says, which wins over any configuration.
struct Overrides {
  std::optional<int> http_port;
  std::optional<int> https_port;
  std::optional<int> healthz_port;
  std::optional<int> metrics_port;
  std::optional<int> debug_port;
};

}  // namespace tactile::controller

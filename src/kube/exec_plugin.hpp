#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "core/result.hpp"
#include "kube/kubeconfig.hpp"

namespace tactile::kube {

struct Secrets {
  std::string token;
  std::string certificate;
  std::string key;
  /// Without one, they are good until the server refuses them.
  std::optional<std::chrono::system_clock::time_point> expiry;
};

/// Blocks, for 30 s at most. An error never quotes the plugin's standard output.
Result<Secrets> run_plugin(const ExecPlugin& plugin);

}  // namespace tactile::kube

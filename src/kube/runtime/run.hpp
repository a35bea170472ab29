#pragma once

#include "kube/manager.hpp"

namespace tactile::kube {

struct RunOptions {
  std::string kubeconfig;
  /// Without it, no webhook is served.
  std::string cert_dir;
  int webhook_port = 9443;
  /// 0 for none.
  int probe_port = 0;
  int workers = 8;
  bool leader_elect = false;
};

/// Until SIGTERM or SIGINT. The reconciles that are under way then finish.
Result<> run(const Parts& parts, const RunOptions& options);

}  // namespace tactile::kube

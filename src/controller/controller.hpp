#pragma once

#include <filesystem>
#include <string>

#include "controller/configuration/overrides.hpp"
#include "core/result.hpp"
#include "haproxy/version.hpp"
#include "kube/kubeconfig.hpp"

namespace tactile::controller {

struct LocalOptions {
  /// HAProxy's working directory.
  std::filesystem::path directory;
  std::string haproxy;
  haproxy::Version haproxy_version;
  /// Empty for the built-in default.
  std::string config_text;
  std::string config_file;
  Overrides overrides;
  kube::Access cluster;
  /// Logs every event on the bus.
  bool trace = false;
};

/// Runs the controller, an agent and HAProxy until SIGTERM or SIGINT. Returns what kept it from
/// starting, in which case an HAProxy that already serves from the directory is left as it is.
Errors run_local(const LocalOptions& options);

}  // namespace tactile::controller

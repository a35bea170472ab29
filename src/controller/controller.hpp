#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>

#include "controller/configuration/config_watcher.hpp"
#include "controller/configuration/overrides.hpp"
#include "haproxy/version.hpp"
#include "kube/kubeconfig.hpp"

namespace tactile::controller {

struct Options {
  /// If set, an agent and HAProxy run in this folder, in place of a fleet.
  std::optional<std::filesystem::path> local;
  /// The binary that checks the text, and with `local`, serves it.
  std::string haproxy;
  haproxy::Version haproxy_version;
  std::variant<config::Source, ConfigReference> config;
  Overrides overrides;
  /// Its namespace is the controller's.
  kube::Access cluster;
  /// This replica's name in the lease.
  std::string identity;
  /// If set, the webhooks are served with the files of this folder.
  std::optional<std::filesystem::path> cert_dir;
  /// If set, they are served with the controller's credentials, and registered at this Service.
  std::string webhook_service;
  /// If set, the Secrets NAME-controller and NAME-agent are made and renewed.
  std::string issue_credentials;
  /// Logs every event on the bus.
  bool trace = false;
};

/// Runs until SIGTERM or SIGINT. Returns what made it stop, if something else did.
Errors run(const Options& options);

}  // namespace tactile::controller

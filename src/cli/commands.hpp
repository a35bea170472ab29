#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/log.hpp"

/// Each command prints its own errors and returns the exit status. An empty string is an option not given.
namespace tactile::cli {

struct RunOptions {
  std::string local_dir;
  /// A path, or a name to look for on PATH.
  std::string haproxy = "haproxy";
  /// These override the configuration.
  std::optional<int> http_port;
  std::optional<int> https_port;
  std::optional<int> healthz_port;
  std::optional<int> metrics_port;
  std::optional<int> debug_port;
  std::optional<int> webhook_port;
  std::string cert_dir;
  std::string webhook_service;
  std::string issue_credentials;
  std::string ns;
  std::string identity;
  std::string config;
  std::string kubeconfig;
  /// Already in force when `run` is called.
  log::Level log_level = log::Level::info;
};

int run(const RunOptions& options);

struct AgentOptions {
  std::string dir;
  std::string tls_dir;
  std::string listen = ":5555";
  std::string healthz = ":8183";
  /// Without it, something else runs HAProxy.
  std::string haproxy;
  std::string drift_interval = "30s";
  std::string stop_timeout = "5s";
  bool respawn = false;
};

int run_agent(const AgentOptions& options);

struct StatusOptions {
  /// Of a controller's debug port.
  std::string address = "127.0.0.1:8182";
  bool json = false;
};

int status(const StatusOptions& options);

struct ManifestsOptions {
  std::string config;
  /// Without it, only the definition is printed.
  std::string ns;
  std::string name = "tactile";
  std::string webhook_url;
  std::string webhook_service;
  std::string cert_dir;
};

int manifests(const ManifestsOptions& options);

/// What is rendered.
struct Inputs {
  std::string config;
  /// Files, folders, or "-" for standard input.
  std::vector<std::string> manifests;
  /// The manifests are laid over the live cluster's objects.
  bool cluster = false;
  /// Each is URL=FILE.
  std::vector<std::string> urls;
  bool profile = false;
  /// A snippet to render too, as the file of that name.
  std::string report;
};

/// What both sides of a diff have in common.
struct Surroundings {
  std::string haproxy;
  std::string kubeconfig;
  /// The controller's.
  std::string ns;
  bool fetch = false;
};

struct RenderOptions {
  Inputs inputs;
  Surroundings surroundings;
  std::string output_dir;
};

int render(const RenderOptions& options);

struct DiffOptions {
  Inputs from;
  /// What it lacks is as in `from`.
  Inputs to;
  Surroundings surroundings;
  bool fail_on_reload = false;
};

int diff(const DiffOptions& options);

struct ExplainOptions {
  /// FILE:LINE, FILE:TEXT or KIND/[NAMESPACE/]NAME.
  std::string subject;
  Inputs inputs;
  Surroundings surroundings;
};

int explain(const ExplainOptions& options);

struct MigrateOptions {
  Inputs inputs;
  Surroundings surroundings;
  /// Print what the libraries declare, in place of the Ingresses.
  bool list = false;
  bool json = false;
};
int migrate(const MigrateOptions& options);

}  // namespace tactile::cli

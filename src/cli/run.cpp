#include <csignal>

#include "cli/commands.hpp"
#include "controller/controller.hpp"
#include "core/disk.hpp"

namespace tactile::cli {
namespace {

Result<controller::LocalOptions> prepare(const RunOptions& options) {
  if (options.local_dir.empty())
    return fail("--local DIR is required: the folder to run HAProxy in, on this host");
  const auto config = options.config.empty() ? Result<std::string>("") : read_file(options.config);
  if (!config) return fail(config.error());
  const auto version = haproxy::Version::detect(options.haproxy);
  if (!version) return fail(version.error().within("--haproxy"));
  const auto cluster = kube::find_access(kube::AccessSources::from_environment(options.kubeconfig));
  if (!cluster) return fail(cluster.error());

  return controller::LocalOptions{.directory = std::filesystem::absolute(options.local_dir),
                                  .haproxy = options.haproxy,
                                  .haproxy_version = *version,
                                  .config_text = *config,
                                  .config_file = options.config,
                                  .overrides = {options.http_port, options.https_port, options.healthz_port},
                                  .cluster = *cluster,
                                  .trace = options.log_level == log::Level::debug};
}

}  // namespace

int run(const RunOptions& options) {
  // A reader of the log that goes away must not take the proxy with it.
  std::signal(SIGPIPE, SIG_IGN);
  const auto local = prepare(options);
  const Errors errors = local ? controller::run_local(*local) : Errors{local.error()};
  for (const Error& error : errors) log::error(error.to_string());
  return errors.empty() ? 0 : 1;
}

}  // namespace tactile::cli

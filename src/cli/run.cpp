#include "cli/commands.hpp"
#include "controller/controller.hpp"
#include "core/disk.hpp"
#include "kube/lease.hpp"

namespace tactile::cli {
namespace {

Result<controller::Options> prepare(const RunOptions& options) {
  controller::Options made{.haproxy = options.haproxy,
                           .overrides = {options.http_port, options.https_port, options.healthz_port,
                                         options.metrics_port, options.debug_port, options.webhook_port},
                           .identity = options.identity.empty() ? kube::unique_identity() : options.identity,
                           .webhook_service = options.webhook_service,
                           .issue_credentials = options.issue_credentials,
                           .trace = options.log_level == log::Level::debug};
  if (!options.cert_dir.empty()) made.cert_dir = options.cert_dir;
  if (options.webhook_port && !made.cert_dir && made.webhook_service.empty())
    return fail("--webhook-port needs --cert-dir or --webhook-service");
  if (!options.local_dir.empty()) made.local = std::filesystem::absolute(options.local_dir);

  const auto reference = controller::ConfigReference::parse(options.config);
  if (!reference) return fail(reference.error());
  if (*reference) {
    made.config = **reference;
  } else if (!options.config.empty()) {
    const auto text = read_file(options.config);
    if (!text) return fail(text.error());
    made.config = config::Source{options.config, *text};
  } else if (!made.local) {
    return fail("give --local DIR to run HAProxy on this host, or a --config that names a fleet's pods");
  }

  const auto version = haproxy::Version::detect(options.haproxy);
  if (!version) return fail(version.error().within("--haproxy"));
  made.haproxy_version = *version;

  const auto cluster = kube::find_access(kube::AccessSources::from_environment(options.kubeconfig));
  if (!cluster) return fail(cluster.error());
  made.cluster = *cluster;
  if (*reference) made.cluster.ns = (*reference)->key.ns;
  if (!options.ns.empty()) made.cluster.ns = options.ns;
  return made;
}

}  // namespace

int run(const RunOptions& options) {
  const auto prepared = prepare(options);
  const Errors errors = prepared ? controller::run(*prepared) : Errors{prepared.error()};
  for (const Error& error : errors) log::error(error.to_string());
  return errors.empty() ? 0 : 1;
}

}  // namespace tactile::cli

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/rendering.hpp"
#include "controller/installation.hpp"
#include "core/disk.hpp"
#include "core/yaml_writer.hpp"

namespace tactile::cli {
namespace {

Result<Value> registration(const ManifestsOptions& options, const config::Config& config) {
  if (options.webhook_url.empty() && options.webhook_service.empty()) {
    return fail("--cert-dir needs --webhook-url or --webhook-service");
  }
  const auto paths = controller::WebhookPaths::read(options.cert_dir);
  if (!paths) return fail(paths.error());
  const auto authorities = read_file(std::filesystem::path(options.cert_dir) / "ca.crt");
  if (!authorities) return fail(authorities.error());
  return controller::registration_for(
      config, {options.ns, options.name}, *paths,
      {options.webhook_url, {options.ns, options.webhook_service}, *authorities});
}

}  // namespace

int manifests(const ManifestsOptions& options) {
  const auto config = load_config(options.config);
  if (!config) return report(config.error());
  std::vector<Value> objects = {controller::config_definition()};
  if (const store::ObjectKey key{options.ns, options.name}; !key.ns.empty()) {
    std::ranges::move(kube::rbac_manifests(key, controller::rights_for(*config, key)),
                      std::back_inserter(objects));
  }
  if (!options.cert_dir.empty()) {
    const auto webhooks = registration(options, *config);
    if (!webhooks) return report({webhooks.error()});
    objects.push_back(*webhooks);
  }
  return finish(print(to_yaml(objects)));
}

}  // namespace tactile::cli

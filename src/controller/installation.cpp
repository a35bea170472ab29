#include "controller/installation.hpp"

#include <algorithm>

#include "core/encoding.hpp"
#include "kube/typed/schema.hpp"

namespace tactile::controller {
namespace {

struct ConfigStatus {
  std::vector<kube::Condition> conditions;

  static constexpr kube::Note kNotes[] = {{.field = "conditions", .list_key = "type"}};
};
TACTILE_FIELDS(ConfigStatus, conditions)

struct HAProxyTemplateConfig {
  static inline const kube::Type kType{
      .api_version = "tactile.dev/v1alpha1",
      .kind = "HAProxyTemplateConfig",
      .plural = "haproxytemplateconfigs",
      .short_names = {"htc"},
      .columns = {{"Ready", "string", R"(.status.conditions[?(@.type=="Ready")].status)"},
                  {"Reason", "string", R"(.status.conditions[?(@.type=="Ready")].reason)"},
                  {"Age", "date", ".metadata.creationTimestamp"}}};
  kube::ObjectMeta metadata;
  /// With a schema, the API server would drop a misspelt field in silence. Tactile reports it.
  Value spec;
  ConfigStatus status;
};
TACTILE_FIELDS(HAProxyTemplateConfig, metadata, spec, status)

const kube::Resource kConfigMaps{"v1", "configmaps"};

kube::Resource status_of(const kube::Resource& resource) {
  return {resource.api_version, resource.plural + "/status"};
}

}  // namespace

Value config_definition() { return kube::definition_of<HAProxyTemplateConfig>(); }

std::vector<kube::Right> rights_for(const config::Config& config, const store::ObjectKey& key) {
  const kube::Resource configs = HAProxyTemplateConfig::kType.resource();
  const kube::Resource secrets{"v1", "secrets"};
  std::vector<kube::Right> rights = {{{"v1", "events"}, {"create"}},
                                     {{"v1", "pods"}, {"list", "watch"}, key.ns},
                                     {secrets, {"get", "list", "watch", "create"}, key.ns},
                                     {secrets, {"patch"}, key.ns, {state_name(key)}},
                                     {kConfigMaps, {"get"}, key.ns},
                                     {kConfigMaps, {"list", "watch"}, key.ns, {key.name}},
                                     {configs, {"list", "watch"}, key.ns, {key.name}},
                                     {status_of(configs), {"patch"}, key.ns, {key.name}}};
  std::ranges::move(kube::lease_rights({key.ns, config.controller.leader_election.lease_name}),
                    std::back_inserter(rights));
  for (const auto& [name, watched] : config.watched_resources) {
    const kube::Resource resource{watched.api_version, watched.resources};
    std::vector<std::string> verbs = {"list", "watch"};
    if (watched.store == config::StoreKind::on_demand) verbs.emplace_back("get");
    // Templates that write a status ignore it, or each write would render again.
    const bool has_status =
        std::ranges::any_of(watched.ignore_fields, [](const JsonPath& path) { return path.is("status"); });
    for (const std::string& ns :
         watched.namespaces.empty() ? std::vector<std::string>{""} : watched.namespaces) {
      rights.push_back({resource, verbs, ns});
      if (has_status) rights.push_back({status_of(resource), {"patch"}, ns});
    }
  }
  return rights;
}

Result<Value> registration_for(const config::Config& config, const store::ObjectKey& key,
                               const WebhookPaths& paths, const kube::WebhookAddress& address) {
  std::vector<kube::Webhook> webhooks;
  // They fail open: an outage must block neither other classes nor its own repair, and isolation stands
  // behind them.
  const auto add = [&](const std::string& name, const std::string& path,
                       const kube::Resource& resource) -> kube::Webhook& {
    return webhooks.emplace_back(
        kube::Webhook{name + ".tactile.dev", path, resource, {"CREATE", "UPDATE"}, false});
  };
  for (const kube::Resource& kind : {HAProxyTemplateConfig::kType.resource(), kConfigMaps}) {
    add(kind.plural + ".configuration", paths.of_configuration(), kind).only = key;
  }
  for (const auto& [name, watched] : config.watched_resources) {
    if (!watched.validation_webhook) continue;
    // Two entries may watch one resource.
    add(name == watched.resources ? name : fmt::format("{}-{}", watched.resources, sha256(name).substr(0, 8)),
        paths.of_resource(name), {watched.api_version, watched.resources});
  }
  return kube::webhook_manifest(registration_name(key), webhooks, address);
}

}  // namespace tactile::controller

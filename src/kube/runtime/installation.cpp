#include "kube/runtime/installation.hpp"

#include <fmt/format.h>

#include "core/disk.hpp"
#include "core/json.hpp"
#include "core/yaml.hpp"

namespace tactile::kube {
namespace {

// It meets the `restricted` Pod Security level. Every {…} that is replaced is a JSON text.
constexpr const char* kDeployment = R"(
replicas: 2
selector: {{matchLabels: {{app.kubernetes.io/name: {name}}}}}
template:
  metadata: {{labels: {{app.kubernetes.io/name: {name}}}}}
  spec:
    serviceAccountName: {name}
    securityContext: {{runAsNonRoot: true, runAsUser: 65532, seccompProfile: {{type: RuntimeDefault}}}}
    containers:
      - name: manager
        image: {image}
        args: {arguments}
        ports: [{{name: webhook, containerPort: 9443}}, {{name: probes, containerPort: 8081}}]
        livenessProbe: {{httpGet: {{path: /healthz, port: probes}}}}
        readinessProbe: {{httpGet: {{path: /readyz, port: probes}}, periodSeconds: 2}}
        resources: {{requests: {{cpu: 10m, memory: 32Mi}}}}
        securityContext: {{allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {{drop: [ALL]}}}}
        volumeMounts: {mounts}
    volumes: {volumes}
)";
constexpr const char* kCertificateFolder = "/etc/webhook";

Value deployment(const Key& key, const std::string& image, bool has_webhooks) {
  std::vector<std::string> arguments = {"run", "--leader-elect", "--probe-port=8081"};
  std::vector<Value> mounts;
  std::vector<Value> volumes;
  if (has_webhooks) {
    arguments.push_back(fmt::format("--cert-dir={}", kCertificateFolder));
    mounts.push_back(
        Value::map({{"name", "webhook"}, {"mountPath", kCertificateFolder}, {"readOnly", true}}));
    volumes.push_back(
        Value::map({{"name", "webhook"}, {"secret", Value::map({{"secretName", key.name + "-tls"}})}}));
  }
  const std::string text = fmt::format(
      fmt::runtime(kDeployment), fmt::arg("name", to_json(key.name)), fmt::arg("image", to_json(image)),
      fmt::arg("arguments", to_json(encode(arguments))), fmt::arg("mounts", to_json(Value::list(mounts))),
      fmt::arg("volumes", to_json(Value::list(volumes))));
  return manifest("apps/v1", "Deployment", key).with("spec", parse_yaml(text, "").value().at(0).value);
}

Value webhook_service(const Key& key) {
  const Value port = Value::map({{"port", 443}, {"targetPort", "webhook"}});
  return manifest("v1", "Service", key)
      .with("spec", Value::map({{"selector", Value::map({{"app.kubernetes.io/name", key.name}})},
                                {"ports", Value::list({port})}}));
}

/// What has cert-manager fill the Secret that the Deployment mounts.
std::vector<Value> certificate_request(const Key& key) {
  return {
      manifest("cert-manager.io/v1", "Issuer", key).with("spec", Value::map({{"selfSigned", Value::map()}})),
      manifest("cert-manager.io/v1", "Certificate", key)
          .with("spec", Value::map({{"secretName", key.name + "-tls"},
                                    {"dnsNames", Value::list({fmt::format("{}.{}.svc", key.name, key.ns)})},
                                    {"issuerRef", Value::map({{"kind", "Issuer"}, {"name", key.name}})}}))};
}

std::vector<Right> rights_of(const Parts& parts, const Key& lease) {
  std::vector<Right> rights = lease_rights(lease);
  for (const Controller& controller : parts.controllers) {
    const Type& type = controller.type;
    rights.push_back({type.resource(), {"get", "list", "watch"}});
    rights.push_back({{type.api_version, type.plural + "/status"}, {"update"}});
    for (const Type& owned : controller.owned) {
      rights.push_back({owned.resource(), {"get", "list", "watch", "create", "patch", "delete"}});
    }
    for (const auto& [read, affected] : controller.read)
      rights.push_back({read.resource(), {"list", "watch"}});
  }
  return rights;
}

}  // namespace

Result<std::vector<Value>> installation(const Parts& parts, const InstallOptions& options) {
  const bool served = !options.image.empty() || !options.webhook_url.empty();
  if (!served && !options.ca_file.empty()) return fail("--ca-file requires --webhook-url or --image");
  std::vector<Value> objects = parts.definitions;
  const auto add = [&](const std::vector<Value>& more) {
    objects.insert(objects.end(), more.begin(), more.end());
  };
  const Key key{options.ns.empty() ? parts.name + "-system" : options.ns, parts.name};
  const bool has_webhooks = !parts.webhooks.empty();
  if (!options.image.empty()) {
    objects.push_back(manifest("v1", "Namespace", {.name = key.ns}));
    add(rbac_manifests(key, rights_of(parts, key)));
    if (has_webhooks) objects.push_back(webhook_service(key));
    if (has_webhooks && options.ca_file.empty()) add(certificate_request(key));
    objects.push_back(deployment(key, options.image, has_webhooks));
  }
  if (!has_webhooks || !served) return objects;

  WebhookAddress address{options.webhook_url, key};
  if (!options.ca_file.empty()) {
    const auto authorities = read_file(options.ca_file);
    if (!authorities) return fail(authorities.error());
    // No authority would mean that cert-manager supplies one.
    if (authorities->empty()) return fail("{} is empty", options.ca_file);
    address.authorities = *authorities;
  }
  std::vector<Webhook> webhooks;
  webhooks.reserve(parts.webhooks.size());
  for (const auto& [webhook, reviewer] : parts.webhooks) webhooks.push_back(webhook);
  const auto registration = webhook_manifest(parts.name, webhooks, address);
  if (!registration) return fail(registration.error());
  objects.push_back(*registration);
  return objects;
}

}  // namespace tactile::kube

#include "kube/manifests.hpp"

#include <map>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/pem.hpp"
#include "kube/fields.hpp"
#include "kube/typed/codec.hpp"

namespace tactile::kube {
namespace {

constexpr std::string_view kRbac = "rbac.authorization.k8s.io";

Value client_config(const Webhook& webhook, const WebhookAddress& address) {
  // The API server finds no certificate after a byte order mark.
  const std::string& pem = address.authorities;
  const Value authorities = pem.empty() ? Value() : base64_encode(pem.substr(pem.find("-----BEGIN")));
  if (!address.base_url.empty()) {
    const std::string base = address.base_url.substr(0, address.base_url.find_last_not_of('/') + 1);
    return Value::map({{"url", base + webhook.path}, {"caBundle", authorities}});
  }
  const Value service =
      Value::map({{"namespace", address.service.ns}, {"name", address.service.name}, {"path", webhook.path}});
  return Value::map({{"service", service}, {"caBundle", authorities}});
}

Value match_conditions(const store::ObjectKey& only) {
  const std::string test =
      fmt::format("request.namespace == {} && request.name == {}", to_json(only.ns), to_json(only.name));
  return Value::list({Value::map({{"name", "one-object"}, {"expression", test}})});
}

}  // namespace

Value manifest(std::string_view api_version, std::string_view kind, const store::ObjectKey& key) {
  return Value::map(
      {{"apiVersion", api_version},
       {"kind", kind},
       {"metadata", Value::map({{"name", key.name}, {"namespace", key.ns.empty() ? Value() : key.ns}})}});
}

std::vector<Right> lease_rights(const store::ObjectKey& lease) {
  const Resource leases{"coordination.k8s.io/v1", "leases"};
  return {{leases, {"create"}, lease.ns},
          {leases, {"get", "list", "watch", "update"}, lease.ns, {lease.name}}};
}

std::vector<Value> rbac_manifests(const store::ObjectKey& account, const std::vector<Right>& rights) {
  std::map<std::string, std::vector<Value>> rules;
  for (const Right& right : rights) {
    rules[right.ns].push_back(
        Value::map({{"apiGroups", Value::list({right.resource.group()})},
                    {"resources", Value::list({right.resource.plural})},
                    {"resourceNames", right.names.empty() ? Value() : encode(right.names)},
                    {"verbs", encode(right.verbs)}}));
  }
  const std::string api_version = fmt::format("{}/v1", kRbac);
  const Value subject =
      Value::map({{"kind", "ServiceAccount"}, {"namespace", account.ns}, {"name", account.name}});
  std::vector<Value> objects = {manifest("v1", "ServiceAccount", account)};
  for (auto& [ns, list] : rules) {
    const std::string kind = ns.empty() ? "ClusterRole" : "Role";
    // Two installations may differ in their namespace alone.
    const store::ObjectKey key{ns, ns == account.ns ? account.name : account.ns + "-" + account.name};
    objects.push_back(manifest(api_version, kind, key).with("rules", Value::list(list)));
    objects.push_back(
        manifest(api_version, kind + "Binding", key)
            .with("roleRef", Value::map({{"apiGroup", kRbac}, {"kind", kind}, {"name", key.name}}))
            .with("subjects", Value::list({subject})));
  }
  return objects;
}

Result<Value> webhook_manifest(const std::string& name, const std::vector<Webhook>& webhooks,
                               const WebhookAddress& address) {
  if (!address.base_url.empty() && !address.base_url.starts_with("https://")) {
    return fail("a webhook's URL must start with https://");
  }
  const bool injected = address.base_url.empty() && address.authorities.empty();
  if (!injected && (!certificate_expiry(address.authorities) ||
                    address.authorities.find("PRIVATE KEY") != std::string::npos)) {
    return fail("the authority's file must hold a PEM certificate, and no key");
  }
  std::vector<Value> entries;
  for (const Webhook& webhook : webhooks) {
    const Value rule = Value::map({{"apiGroups", Value::list({webhook.resource.group()})},
                                   {"apiVersions", Value::list({webhook.resource.version()})},
                                   {"resources", Value::list({webhook.resource.plural})},
                                   {"operations", encode(webhook.operations)}});
    entries.push_back(
        Value::map({{"name", webhook.name},
                    {"admissionReviewVersions", Value::list({"v1"})},
                    {"sideEffects", "None"},
                    {"failurePolicy", webhook.fails_closed ? "Fail" : "Ignore"},
                    {"clientConfig", client_config(webhook, address)},
                    {"rules", Value::list({rule})},
                    {"matchConditions", webhook.only ? match_conditions(*webhook.only) : Value()}}));
  }
  Value object =
      manifest("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", {.name = name});
  if (injected)
    object = with_metadata_entry(object, "annotations", "cert-manager.io/inject-ca-from",
                                 address.service.to_string());
  return object.with("webhooks", Value::list(entries));
}

}  // namespace tactile::kube

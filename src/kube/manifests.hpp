#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/value.hpp"
#include "kube/api.hpp"

/// The objects that install a controller.
namespace tactile::kube {

Value manifest(std::string_view api_version, std::string_view kind, const store::ObjectKey& key);

struct Right {
  /// Its plural may name a subresource, as in "sums/status".
  Resource resource;
  std::vector<std::string> verbs;
  /// Empty for all namespaces.
  std::string ns;
  /// Empty for any name.
  std::vector<std::string> names;
};

/// What an Election needs.
std::vector<Right> lease_rights(const store::ObjectKey& lease);
/// The service account, and the roles and bindings that give it `rights`.
std::vector<Value> rbac_manifests(const store::ObjectKey& account, const std::vector<Right>& rights);

struct Webhook {
  /// Three or more segments, such as "vsum.kb.io".
  std::string name;
  std::string path;
  Resource resource;
  /// Of "CREATE", "UPDATE" and "DELETE".
  std::vector<std::string> operations;
  /// Whether a write is refused when the webhook doesn't answer.
  bool fails_closed = true;
  /// If set, it is asked only about this object.
  std::optional<store::ObjectKey> only;
};

/// How the API server reaches the webhooks, and knows them.
struct WebhookAddress {
  /// Without it, port 443 of `service`.
  std::string base_url;
  store::ObjectKey service;
  /// PEM text. Without it, cert-manager injects the authority of the Certificate named like `service`.
  std::string authorities;
};

/// A ValidatingWebhookConfiguration.
Result<Value> webhook_manifest(const std::string& name, const std::vector<Webhook>& webhooks,
                               const WebhookAddress& address);

}  // namespace tactile::kube

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "controller/admission/paths.hpp"
#include "kube/manifests.hpp"

/// What a cluster needs to hold for a controller to run. `key` names the configuration and the service
/// account.
namespace tactile::controller {

/// Of HAProxyTemplateConfig.
Value config_definition();

/// All but the rights to what templates `apply`.
std::vector<kube::Right> rights_for(const config::Config& config, const store::ObjectKey& key);

/// The Secret that holds what can't be derived.
inline std::string state_name(const store::ObjectKey& key) { return key.name + "-state"; }

/// Of the ValidatingWebhookConfiguration.
inline std::string registration_name(const store::ObjectKey& key) { return key.ns + "-" + key.name; }
Result<Value> registration_for(const config::Config& config, const store::ObjectKey& key,
                               const WebhookPaths& paths, const kube::WebhookAddress& address);

}  // namespace tactile::controller

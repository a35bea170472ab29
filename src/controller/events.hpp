#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "agent/wire.hpp"
#include "config/config.hpp"
#include "haproxy/rollout.hpp"
#include "render/effects.hpp"
#include "store/change.hpp"

/// Everything that travels on the controller's bus, in the order in which it happens.
namespace tactile::controller {

using SharedConfig = std::shared_ptr<const config::Config>;

// Life cycle.

struct ControllerStartedEvent {
  static constexpr std::string_view kName = "ControllerStarted";
};

struct ControllerShutdownEvent {
  static constexpr std::string_view kName = "ControllerShutdown";
  std::string reason;
};

// Configuration.

struct ConfigResourceChangedEvent {
  static constexpr std::string_view kName = "ConfigResourceChanged";
  /// Empty for the built-in default.
  std::string text;
  std::string file;
};

struct ConfigParsedEvent {
  static constexpr std::string_view kName = "ConfigParsed";
  SharedConfig config;
};

struct ConfigValidationResponse {
  static constexpr std::string_view kName = "ConfigValidationResponse";
  Errors errors;
};

struct ConfigValidationRequest {
  static constexpr std::string_view kName = "ConfigValidationRequest";
  using Answer = ConfigValidationResponse;
  SharedConfig config;
};

struct ConfigValidatedEvent {
  static constexpr std::string_view kName = "ConfigValidated";
  SharedConfig config;
};

struct ConfigInvalidEvent {
  static constexpr std::string_view kName = "ConfigInvalid";
  Errors errors;
};

// Resources, each named by its key in `watchedResources`.

struct ResourceIndexUpdatedEvent {
  static constexpr std::string_view kName = "ResourceIndexUpdated";
  std::string resource;
  /// As the API server sent them, ignored fields included.
  store::ChangeSet changes;
};

/// Follows the update that holds a complete listing.
struct ResourceSyncCompleteEvent {
  static constexpr std::string_view kName = "ResourceSyncComplete";
  std::string resource;
  std::size_t objects;
};

/// The watcher will try again.
struct ResourceWatchFailedEvent {
  static constexpr std::string_view kName = "ResourceWatchFailed";
  std::string resource;
  std::string error;
  /// A healthy cluster does this too: it has forgotten the point to watch from.
  bool routine = false;
};

struct IndexSyncOverdueEvent {
  static constexpr std::string_view kName = "IndexSyncOverdue";
  std::string resource;
  std::string error;
};

struct IndexSynchronizedEvent {
  static constexpr std::string_view kName = "IndexSynchronized";
};

// A cycle. Each that is triggered ends as completed or failed, under the same correlation id.
// Its text may ship later, after `haproxy -c`.

struct ReconciliationTriggeredEvent {
  static constexpr std::string_view kName = "ReconciliationTriggered";
  std::map<std::string, store::ChangeSet> changes;
  /// When the oldest of them arrived.
  std::chrono::steady_clock::time_point since;
};

struct ReconciliationStartedEvent {
  static constexpr std::string_view kName = "ReconciliationStarted";
};

struct TemplateRenderedEvent {
  static constexpr std::string_view kName = "TemplateRendered";
};

struct TemplateRenderFailedEvent {
  static constexpr std::string_view kName = "TemplateRenderFailed";
  Error error;
};

/// The in-process parser reads every change; `haproxy -c` reads what the rollout asks it to.
enum class Phase : std::uint8_t { parse, check };

/// Of the `check` phase.
struct ValidationStartedEvent {
  static constexpr std::string_view kName = "ValidationStarted";
  haproxy::Rollout::CheckJob job;
};

struct ValidationCompletedEvent {
  static constexpr std::string_view kName = "ValidationCompleted";
  Phase phase;
};

struct ValidationFailedEvent {
  static constexpr std::string_view kName = "ValidationFailed";
  Phase phase;
  Error error;
};

struct ReconciliationCompletedEvent {
  static constexpr std::string_view kName = "ReconciliationCompleted";
  /// Of rendering and parsing.
  std::chrono::steady_clock::duration duration;
};

/// May also follow a cycle's completion, when `haproxy -c` refuses its text.
struct ReconciliationFailedEvent {
  static constexpr std::string_view kName = "ReconciliationFailed";
  Error error;
};

// Deployment.

struct DeploymentStartedEvent {
  static constexpr std::string_view kName = "DeploymentStarted";
  /// None if only the effects changed.
  std::optional<FileDelta> files;
  /// They hold once these files, and all before them, are served.
  render::EffectChanges effects;
};

struct InstanceDeployedEvent {
  static constexpr std::string_view kName = "InstanceDeployed";
  agent::Ack ack;
};

struct InstanceDeploymentFailedEvent {
  static constexpr std::string_view kName = "InstanceDeploymentFailed";
  std::string reason;
};

struct DeploymentCompletedEvent {
  static constexpr std::string_view kName = "DeploymentCompleted";
  render::EffectChanges effects;
};

}  // namespace tactile::controller

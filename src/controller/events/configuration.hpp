#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "config/load.hpp"

namespace tactile::controller {

using SharedConfig = std::shared_ptr<const config::Config>;

/// One version of the configuration.
struct Revision {
  config::Source source;
  /// The ConfigMap or HAProxyTemplateConfig that holds it, if one does.
  Value object;
  /// It is the last valid one, from the kept state, and stands in for one that is bad.
  bool restored = false;
};
using SharedRevision = std::shared_ptr<const Revision>;

/// What can't be derived from the cluster.
struct StateLoadedEvent {
  static constexpr std::string_view kName = "StateLoaded";
  std::string fallback_certificate;
  std::optional<config::Source> last_valid;
};

struct ConfigResourceChangedEvent {
  static constexpr std::string_view kName = "ConfigResourceChanged";
  SharedRevision revision;
};

/// It has changed, but not into a new version.
struct ConfigResourceTouchedEvent {
  static constexpr std::string_view kName = "ConfigResourceTouched";
};

struct ConfigResourceMissingEvent {
  static constexpr std::string_view kName = "ConfigResourceMissing";
  std::string name;
};

struct ConfigParsedEvent {
  static constexpr std::string_view kName = "ConfigParsed";
  SharedRevision revision;
  SharedConfig config;
  /// Of single fields. The validators add theirs.
  Errors errors;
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
  SharedRevision revision;
  SharedConfig config;
};

/// From the validators, or from a generation that fails before it serves.
struct ConfigInvalidEvent {
  static constexpr std::string_view kName = "ConfigInvalid";
  SharedRevision revision;
  Errors errors;
};

// A generation is the watchers and the pipeline of one configuration. All its events, these three
// included, carry its scope. A new one works beside the active one until it has text that may ship.

/// Comes before every other event of its scope.
struct GenerationStartedEvent {
  static constexpr std::string_view kName = "GenerationStarted";
  SharedConfig config;
};

/// Its first DeploymentStartedEvent follows.
struct ConfigActivatedEvent {
  static constexpr std::string_view kName = "ConfigActivated";
  SharedRevision revision;
  SharedConfig config;
};

/// A pod serves its text, so it is one to fall back on.
struct ConfigServedEvent {
  static constexpr std::string_view kName = "ConfigServed";
  SharedRevision revision;
};

/// A few of its events may still follow.
struct GenerationEndedEvent {
  static constexpr std::string_view kName = "GenerationEnded";
};

}  // namespace tactile::controller

#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "haproxy/rollout.hpp"
#include "render/demands.hpp"
#include "render/effects.hpp"
#include "store/change.hpp"

/// A cycle. Each that is triggered ends as completed or failed, under the same correlation id.
/// Its text may ship later, after `haproxy -c`.
namespace tactile::controller {

struct ReconciliationTriggeredEvent {
  static constexpr std::string_view kName = "ReconciliationTriggered";
  std::map<std::string, store::ChangeSet> changes;
  /// When the oldest of them arrived.
  std::chrono::steady_clock::time_point since;
  /// In the order of their arrival.
  std::vector<std::pair<render::UrlRequest, render::UrlAnswer>> urls;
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
  /// None of the text is held back.
  bool settled = false;
};

/// May also follow a cycle's completion, when `haproxy -c` refuses its text.
struct ReconciliationFailedEvent {
  static constexpr std::string_view kName = "ReconciliationFailed";
  Error error;
};

struct Shipment {
  /// None if only the effects changed. A generation's first starts from no files.
  std::optional<FileDelta> files;
  /// Why they are expected to reload HAProxy; empty if they aren't.
  std::string reload_reason;
  /// They hold once these files, and all before them, are served.
  render::EffectChanges effects;
  /// When the oldest change in it arrived.
  std::chrono::steady_clock::time_point since;
  /// With it, all that has been rendered has shipped.
  bool settled = false;
};

/// It is deployed if its generation is the active one, or can become that.
struct ShipmentReadyEvent {
  static constexpr std::string_view kName = "ShipmentReady";
  std::shared_ptr<const Shipment> shipment;
};

}  // namespace tactile::controller

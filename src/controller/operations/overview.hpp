#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// How things stand, as the events have told it.
struct Standing {
  std::string identity;
  /// The name of the configuration, once one is in use.
  std::optional<std::string> config;
  /// It is the last valid one, and not the latest.
  bool restored = false;
  /// Of the latest configuration.
  Errors config_errors;
  /// Of the latest cycle.
  std::string cycle_error;
  LeadershipChangedEvent lead;
  std::vector<Pod> pods;
  /// Only the leader knows them.
  std::vector<PodState> pod_states;
  std::map<render::ObjectRef, std::string> rejections;
  /// When each resource's watch was last heard from.
  std::map<std::string, events::Clock::time_point> heard;
  std::optional<std::chrono::sys_seconds> credentials_expiry;

  /// What `tactile status` shows.
  [[nodiscard]] Value to_value() const;
};

/// Keeps a Standing up to date.
class Overview : public Component {
 public:
  Overview(Context& context, std::string identity);

  [[nodiscard]] const Standing& standing() const { return standing_; }

 private:
  void activate(const Event<ConfigActivatedEvent>& event);
  void note_rejections(const Event<DeploymentStartedEvent>& event);
  void hear(const events::AnyEvent& event, const std::string& resource);

  Standing standing_;
  Scope active_ = events::kEverywhere;
};

}  // namespace tactile::controller

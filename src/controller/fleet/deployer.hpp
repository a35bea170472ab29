#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "controller/component.hpp"
#include "controller/fleet/channel.hpp"

namespace tactile::controller {

/// While this replica leads, takes each deployment to every pod at once, and says when it is served.
class Deployer : public Component {
 public:
  Deployer(Context& context, Dial dial, Channel::Limits limits = {});

  [[nodiscard]] const FileSet& files() const { return shared_.feed.files(); }
  [[nodiscard]] bool has_text() const { return shared_.feed.sequence() > 0; }

 private:
  /// A deployment that hasn't completed.
  struct Pending {
    DeploymentStartedEvent started;
    Scope generation = events::kEverywhere;
    CorrelationId cycle = 0;
    /// The update that it waits for.
    std::uint64_t sequence = 0;
    net::Clock::time_point deadline;
  };

  void deploy(const Event<DeploymentStartedEvent>& event);
  void lead(const Event<LeadershipChangedEvent>& event);
  void match_channels();
  /// Publishes all that follows from the channels' states.
  void review();
  /// The same after news of one, without a look at each of the others.
  void review(const Channel& changed);
  void complete();
  void publish_authority();
  [[nodiscard]] bool is_complete(const Pending& pending) const;
  [[nodiscard]] bool leading() const { return shared_.feed.tenure() != nullptr; }

  Channel::Shared shared_;
  std::optional<std::string> selector_;
  /// None until they have been listed.
  std::optional<std::vector<Pod>> pods_;
  /// By the pod's name. A follower has none.
  std::map<std::string, Channel> channels_;

  std::deque<Pending> pending_;
  net::Timer deadline_;
  /// The last update whose effects were published, and the last that any pod has served in this term.
  std::uint64_t completed_ = 0;
  std::uint64_t served_ = 0;
  Scope completed_generation_ = events::kEverywhere;
  std::shared_ptr<const Tenure> authority_;
  /// As last published, in the order of `channels_`.
  std::vector<PodState> states_;
};

}  // namespace tactile::controller

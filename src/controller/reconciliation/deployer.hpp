#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "agent/agent.hpp"
#include "controller/component.hpp"
#include "controller/events.hpp"
#include "haproxy/rollout.hpp"

namespace tactile::controller {

/// Sends deployments to an agent in this process, in the bytes that a network would carry, and says
/// when each is served. On the pipeline's thread. Destroying it stops HAProxy.
class Deployer : public Component {
 public:
  static Result<std::unique_ptr<Deployer>> start(Context& context, const haproxy::Rollout& rollout,
                                                 agent::Options options);

  /// Whether HAProxy is up and serves a full configuration. Any thread.
  [[nodiscard]] bool serving() const { return agent_->in_step(); }

 private:
  struct Unserved {
    CorrelationId cycle = 0;
    render::EffectChanges effects;
  };

  Deployer(Context& context, const haproxy::Rollout& rollout) : Component(context), rollout_(rollout) {}
  void deploy(const Event<DeploymentStartedEvent>& event);
  void send(FileDelta files, bool snapshot);
  void on_ack(const agent::Ack& ack);
  Unserved take_through(std::uint64_t sequence);

  const haproxy::Rollout& rollout_;
  std::uint64_t sequence_ = 0;
  /// By the update that each waits for.
  std::map<std::uint64_t, Unserved> unserved_;
  std::unique_ptr<agent::Agent> agent_;
};

}  // namespace tactile::controller

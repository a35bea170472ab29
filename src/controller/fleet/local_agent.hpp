#pragma once

#include <map>
#include <memory>

#include "agent/agent.hpp"
#include "controller/component.hpp"
#include "controller/fleet/link.hpp"

namespace tactile::controller {

/// The agent of `--local`: a fleet of one, in this process. Destroying it stops HAProxy.
class LocalAgent : public Component {
 public:
  LocalAgent(Context& context, agent::Options options);

  /// The link must not outlive this object.
  std::unique_ptr<Link> dial(const Link::Handlers& handlers);
  [[nodiscard]] bool ready() const { return agent_ && agent_->in_step(); }

 private:
  class LocalLink;
  /// Those of the links that exist.
  using Listeners = std::map<agent::Sender, Link::Handlers>;

  void start(const agent::Options& options);
  /// Any thread.
  void tell(agent::Sender sender, std::function<void(const Link::Handlers&)> news);

  agent::Sender last_sender_ = 0;
  std::shared_ptr<Listeners> listeners_ = std::make_shared<Listeners>();
  std::unique_ptr<agent::Agent> agent_;
};

}  // namespace tactile::controller

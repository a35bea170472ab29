#include "controller/fleet/local_agent.hpp"

#include "controller/events/configuration.hpp"
#include "controller/events/lifecycle.hpp"
#include "controller/fleet/discovery.hpp"

namespace tactile::controller {

class LocalAgent::LocalLink final : public Link {
 public:
  LocalLink(LocalAgent& owner, agent::Sender sender) : owner_(owner), sender_(sender) {}
  ~LocalLink() override { owner_.listeners_->erase(sender_); }

  void send(net::Message update) override { owner_.agent_->submit(*update, sender_); }

 private:
  LocalAgent& owner_;
  agent::Sender sender_;
};

LocalAgent::LocalAgent(Context& context, agent::Options options) : Component(context) {
  on<GenerationStartedEvent>([this, options = std::move(options)](const auto& /*event*/) {
    if (!agent_) start(options);
  });
}

void LocalAgent::start(const agent::Options& options) {
  auto agent = agent::Agent::start(options, [this](const agent::Ack& ack, agent::Sender sender) {
    tell(sender, [ack](const Link::Handlers& handlers) { handlers.on_ack(ack); });
  });
  if (!agent) return bus().publish(ControllerShutdownEvent{"the agent did not start", {agent.error()}});
  agent_ = *std::move(agent);
  Discovery(bus()).announce({{.name = "local"}});
}

std::unique_ptr<Link> LocalAgent::dial(const Link::Handlers& handlers) {
  listeners_->emplace(++last_sender_, handlers);
  tell(last_sender_, [](const Link::Handlers& listener) { listener.on_open(); });
  return std::make_unique<LocalLink>(*this, last_sender_);
}

void LocalAgent::tell(agent::Sender sender, std::function<void(const Link::Handlers&)> news) {
  context().post([listeners = listeners_, sender, news = std::move(news)] {
    // A copy, since a handler may destroy its link.
    if (listeners->contains(sender)) news(Link::Handlers(listeners->at(sender)));
  });
}

}  // namespace tactile::controller

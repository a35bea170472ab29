#include "controller/fleet/deployer.hpp"

#include <algorithm>

#include "controller/events/configuration.hpp"

namespace tactile::controller {

Deployer::Deployer(Context& context, Dial dial, Channel::Limits limits)
    : Component(context),
      shared_{context, std::move(dial), limits, [this](const Channel& channel) { review(channel); }},
      deadline_(context.loop()) {
  on(&Deployer::deploy);
  on(&Deployer::lead);
  on<HAProxyPodsDiscoveredEvent>([this](const auto& event) {
    pods_ = event.data.pods;
    match_channels();
  });
  // The text that comes with another selector is not for the pods of this one.
  on<ConfigActivatedEvent>([this](const auto& event) {
    const std::string& selector = event.data.config->fleet.pod_selector;
    const std::optional<std::string> before = std::exchange(selector_, selector);
    const bool is_local = pods_ && std::ranges::any_of(*pods_, &Pod::is_local);
    if (!before || *before == selector || is_local) return;
    pods_.reset();
    channels_.clear();
  });
  on<CredentialsUpdatedEvent>([this](const auto& /*event*/) {
    for (auto& [name, channel] : channels_) channel.redial();
  });
}

void Deployer::deploy(const Event<DeploymentStartedEvent>& event) {
  Feed& feed = shared_.feed;
  if (event.data.shipment->files) {
    feed.advance(event.data.shipment, event.data.complete);
    for (auto& [name, channel] : channels_) channel.advance(event.correlation);
    feed.end_step();
  }
  pending_.push_back({event.data, event.scope, event.correlation, feed.sequence(),
                      net::Clock::now() + shared_.limits.patience});
  review();
}

void Deployer::lead(const Event<LeadershipChangedEvent>& event) {
  const auto tenure = event.data.leading ? event.data.tenure : nullptr;
  if (!tenure || event.data.term != shared_.feed.term()) {
    channels_.clear();
    served_ = 0;
  }
  shared_.feed.set_lead(event.data.term, tenure);
  match_channels();
}

void Deployer::match_channels() {
  if (leading() && pods_) {
    std::erase_if(channels_, [&](const auto& named) {
      return std::ranges::find(*pods_, named.second.pod()) == pods_->end();
    });
    for (const Pod& pod : *pods_) channels_.try_emplace(pod.name, shared_, pod);
  }
  review();
}

void Deployer::review() {
  std::vector<PodState> states;
  for (const auto& [name, channel] : channels_) {
    served_ = std::max(served_, channel.served());
    states.push_back(channel.state());
  }
  complete();
  publish_authority();
  if (std::exchange(states_, states) != states) bus().publish(FleetStateChangedEvent{std::move(states)});
}

void Deployer::review(const Channel& changed) {
  const auto published = std::ranges::lower_bound(
      states_, changed.pod().name, {}, [](const PodState& state) -> auto& { return state.pod.name; });
  if (published == states_.end() || *published != changed.state()) return review();
  served_ = std::max(served_, changed.served());
  complete();
  publish_authority();
}

bool Deployer::is_complete(const Pending& pending) const {
  if (!leading() || net::Clock::now() >= pending.deadline) return true;
  return pods_ && std::ranges::all_of(channels_, [&](const auto& named) {
           return named.second.served() >= pending.sequence || named.second.overdue();
         });
}

void Deployer::complete() {
  DeploymentCompletedEvent completed{.pods = channels_.size()};
  for (; !pending_.empty() && is_complete(pending_.front()); pending_.pop_front()) {
    const Pending& pending = pending_.front();
    if (pending.started.complete) completed.effects = {};
    completed.complete |= pending.started.complete;
    completed.generation = pending.generation;
    for (const auto& [object, effects] : pending.started.shipment->effects) {
      completed.effects.insert_or_assign(object, effects);
    }
    completed.cycles.push_back(pending.cycle);
    completed_ = pending.sequence;
    completed_generation_ = pending.generation;
  }
  if (pending_.empty()) {
    deadline_.cancel();
  } else {
    deadline_.start(pending_.front().deadline - net::Clock::now(), [this] { review(); });
  }
  if (completed.cycles.empty()) return;
  const CorrelationId cycle = completed.cycles.back();
  completed.reached = std::ranges::count_if(
      channels_, [&](const auto& named) { return named.second.served() >= completed_; });
  // The writers must stop before they hear of effects that no pod serves.
  if (served_ < completed_) publish_authority();
  bus().publish(std::move(completed), cycle);
}

void Deployer::publish_authority() {
  const auto authority = completed_ > 0 && served_ >= completed_ ? shared_.feed.tenure() : nullptr;
  if (std::exchange(authority_, authority) != authority)
    bus().publish(WriteAuthorityChangedEvent{authority, completed_generation_});
}

}  // namespace tactile::controller

#include "controller/reconciliation/deployer.hpp"

namespace tactile::controller {
namespace {

void merge(render::EffectChanges& earlier, const render::EffectChanges& later) {
  for (const auto& [object, effects] : later) earlier.insert_or_assign(object, effects);
}

}  // namespace

Result<std::unique_ptr<Deployer>> Deployer::start(Context& context, const haproxy::Rollout& rollout,
                                                  agent::Options options) {
  std::unique_ptr<Deployer> deployer(new Deployer(context, rollout));
  auto agent =
      agent::Agent::start(std::move(options), [&context, self = deployer.get()](const agent::Ack& ack) {
        context.post([self, ack] { self->on_ack(ack); });
      });
  if (!agent) return fail(agent.error());
  deployer->agent_ = *std::move(agent);
  deployer->on(&Deployer::deploy);
  return deployer;
}

void Deployer::deploy(const Event<DeploymentStartedEvent>& event) {
  const auto& [files, effects] = event.data;
  if (!files && unserved_.empty()) return bus().publish(DeploymentCompletedEvent{effects}, event.correlation);
  // The first delta starts from no files.
  if (files) send(*files, /*snapshot=*/sequence_ == 0);
  merge(unserved_.try_emplace(sequence_, Unserved{event.correlation}).first->second.effects, effects);
}

void Deployer::send(FileDelta files, bool snapshot) {
  agent_->submit(
      encode(agent::Update{.sequence = ++sequence_, .snapshot = snapshot, .files = std::move(files)}));
}

void Deployer::on_ack(const agent::Ack& ack) {
  using Outcome = agent::Ack::Outcome;
  if (ack.outcome == Outcome::need_snapshot) {
    // Only the last of a run of such answers: one snapshot makes up for them all.
    if (ack.sequence == sequence_) send(rollout_.snapshot(), /*snapshot=*/true);
    return;
  }
  Unserved answered = take_through(ack.sequence);
  if (ack.outcome == Outcome::failed || ack.outcome == Outcome::refused) {
    bus().publish(InstanceDeploymentFailedEvent{ack.reason}, answered.cycle);
    unserved_.emplace(ack.sequence, std::move(answered));
    return;
  }
  bus().publish(InstanceDeployedEvent{ack}, answered.cycle);
  bus().publish(DeploymentCompletedEvent{std::move(answered.effects)}, answered.cycle);
}

Deployer::Unserved Deployer::take_through(std::uint64_t sequence) {
  // The agent also speaks unasked, as when it has restarted HAProxy.
  Unserved all{bus().new_correlation()};
  while (!unserved_.empty() && unserved_.begin()->first <= sequence) {
    const auto first = unserved_.extract(unserved_.begin());
    all.cycle = first.mapped().cycle;
    merge(all.effects, first.mapped().effects);
  }
  return all;
}

}  // namespace tactile::controller

#include "controller/reconciliation/executor.hpp"

#include <utility>

namespace tactile::controller {

Executor::Executor(Context& context, pipeline::Pipeline& pipeline)
    : Component(context), pipeline_(pipeline), wake_(context.loop()) {
  on<ReconciliationTriggeredEvent>([this](const auto& event) {
    latest_cycle_ = event.correlation;
    started_ = net::Clock::now();
    latest_since_ = event.data.since;
    held_since_ = held_since_.value_or(latest_since_);
    bus().publish(ReconciliationStartedEvent{}, event.correlation);
  });
  on(&Executor::complete);
  on<TemplateRenderFailedEvent>(
      [this](const auto& event) { give_up(Phase::parse, event.data.error, event.correlation); });
  on<ValidationFailedEvent>(
      [this](const auto& event) { give_up(event.data.phase, event.data.error, event.correlation); });
  on<InstanceDeploymentFailedEvent>([this](const auto& event) {
    if (latest_cycle_ == 0) return;
    const auto isolated = pipeline_.refused(event.data.refusals);
    if (!isolated) {
      bus().publish(DeploymentRefusedEvent{isolated.error().within("pod {}", event.data.pod)},
                    event.correlation);
    }
    if (!isolated.value_or(false) && event.data.refused) pipeline_.rollout().doubt();
    advance();
  });
  // A trial may leave demands behind.
  on<AdmissionDecidedEvent>([this](const auto& /*event*/) { advance(); });
}

void Executor::complete(const Event<ValidationCompletedEvent>& event) {
  if (event.data.phase == Phase::check) return advance();
  const auto duration = net::Clock::now() - *std::exchange(started_, std::nullopt);
  // In this order, the next cycle's render can't get ahead of this one's deployment.
  advance();
  bus().publish(ReconciliationCompletedEvent{duration, pipeline_.rollout().settled()}, event.correlation);
}

void Executor::give_up(Phase phase, const Error& error, CorrelationId cycle) {
  if (phase == Phase::parse) started_.reset();
  advance();
  bus().publish(ReconciliationFailedEvent{error}, cycle);
}

void Executor::advance() {
  haproxy::Rollout& rollout = pipeline_.rollout();
  const auto now = net::Clock::now();
  haproxy::Rollout::Step step = rollout.next(now);

  Shipment shipment{std::move(step.ship), std::move(step.reload_reason), {}, latest_since_};
  // Effects stay in the pipeline for as long as any of the text behind them is held back.
  if (!started_ && rollout.settled()) {
    shipment.effects = pipeline_.take_effects();
    shipment.since = std::exchange(held_since_, std::nullopt).value_or(latest_since_);
    shipment.settled = true;
    for (auto& [request, body] : pipeline_.end_trials()) {
      bus().publish(HTTPResourceAcceptedEvent{std::move(request), std::move(body)}, latest_cycle_);
    }
  }
  if (shipment.files || !shipment.effects.empty() || (shipment.settled && owes_settled_)) {
    owes_settled_ = !shipment.settled;
    bus().publish(ShipmentReadyEvent{std::make_shared<const Shipment>(std::move(shipment))}, latest_cycle_);
  }
  if (step.check) bus().publish(ValidationStartedEvent{std::move(step.check)}, latest_cycle_);

  for (auto& [request, error] : pipeline_.take_refused_content()) {
    bus().publish(HTTPResourceRejectedEvent{std::move(request), std::move(error)}, latest_cycle_);
  }
  if (render::Demands demands = pipeline_.renderer().take_demands(); !demands.empty()) {
    bus().publish(DemandsChangedEvent{std::move(demands)}, latest_cycle_);
  }

  if (!step.wake_at) return wake_.cancel();
  wake_.start(*step.wake_at - now, [this] { advance(); });
}

}  // namespace tactile::controller

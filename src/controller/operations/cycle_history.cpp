#include "controller/operations/cycle_history.hpp"

#include <algorithm>

namespace tactile::controller {
namespace {

constexpr std::size_t kRememberedCycles = 1024;

std::string cause_of(const ReconciliationTriggeredEvent& trigger) {
  const auto& changes = trigger.changes;
  std::string text;
  const auto add = [&](const std::string& part) { text += (text.empty() ? "" : ", ") + part; };
  for (const auto& [resource, set] : changes) {
    const bool alone = changes.size() == 1 && set.objects.size() == 1 && !set.complete;
    add(alone ? resource + " " + set.objects.begin()->first.to_string()
              : fmt::format("{} {}", set.objects.size(), resource));
  }
  if (trigger.urls.size() == 1) add("URL " + trigger.urls.front().first.shown());
  if (trigger.urls.size() > 1) add(fmt::format("{} URLs", trigger.urls.size()));
  return text;
}

Cycle::Duration end_stage(Cycle& cycle, const events::AnyEvent& event) {
  return event.published - std::exchange(cycle.mark, event.published);
}

}  // namespace

Value in_milliseconds(std::optional<Cycle::Duration> duration) {
  if (!duration) return {};
  return static_cast<double>(*duration / std::chrono::microseconds(1)) / 1000;
}

void Cycle::add(const agent::Ack& ack) {
  const Outcome done = ack.outcome == agent::Ack::Outcome::applied   ? Outcome::runtime
                       : ack.outcome == agent::Ack::Outcome::started ? Outcome::started
                                                                     : Outcome::reloaded;
  if (done > outcome) reload_reason = ack.reason;
  outcome = std::max(outcome, done);
  commands = std::max(commands, ack.commands);
  old_workers = std::max(old_workers, ack.old_workers);
}

template <typename T>
void CycleHistory::follow(std::function<void(Cycle&, const Event<T>&)> step) {
  on<T>([this, step = std::move(step)](const Event<T>& event) {
    if (Cycle* cycle = find(event.correlation)) step(*cycle, event);
  });
}

CycleHistory::CycleHistory(Context& context, Handlers handlers)
    : Component(context), handlers_(std::move(handlers)) {
  on(&CycleHistory::begin);
  const auto mark = [](Cycle& cycle, const events::AnyEvent& event) { cycle.mark = event.published; };
  follow<ReconciliationStartedEvent>(mark);
  follow<ValidationStartedEvent>(mark);
  follow<TemplateRenderedEvent>(
      [](Cycle& cycle, const auto& event) { cycle.render = end_stage(cycle, event); });
  follow<ValidationCompletedEvent>([](Cycle& cycle, const auto& event) {
    (event.data.phase == Phase::parse ? cycle.parse : cycle.check) = end_stage(cycle, event);
  });
  follow<DeploymentStartedEvent>([](Cycle& cycle, const auto& event) {
    if (!event.data.shipment->files) return;
    if (event.data.complete) cycle.cause = "the configuration";
    cycle.since = event.data.shipment->since;
    cycle.mark = event.published;
    cycle.deploying = true;
  });
  on(&CycleHistory::acknowledge);
  on(&CycleHistory::complete);
}

void CycleHistory::begin(const Event<ReconciliationTriggeredEvent>& event) {
  cycles_.push_front({event.correlation, cause_of(event.data), event.data.since});
  if (cycles_.size() > kRememberedCycles) cycles_.pop_back();
}

void CycleHistory::acknowledge(const Event<InstanceDeployedEvent>& event) {
  Cycle* cycle = find(event.correlation);
  if (cycle == nullptr || !cycle->deploying) return handlers_.on_caught_up(event.data);
  cycle->add(event.data.ack);
}

void CycleHistory::complete(const Event<DeploymentCompletedEvent>& event) {
  for (const CorrelationId id : event.data.cycles) {
    Cycle* cycle = find(id);
    if (cycle == nullptr || !cycle->deploying) continue;
    cycle->deploying = false;
    cycle->deploy = end_stage(*cycle, event);
    cycle->total = event.published - cycle->since;
    cycle->reached = event.data.reached;
    cycle->pods = event.data.pods;
    handlers_.on_deployed(*cycle);
  }
}

Cycle* CycleHistory::find(CorrelationId id) {
  const auto found = std::ranges::find(cycles_, id, &Cycle::id);
  return found == cycles_.end() ? nullptr : &*found;
}

}  // namespace tactile::controller

#include "controller/operations/commentator.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace tactile::controller {
namespace {

constexpr std::size_t kRememberedCycles = 256;
constexpr std::size_t kTraceBacklog = 10'000;

double milliseconds(events::Clock::duration duration) {
  return static_cast<double>(duration / std::chrono::microseconds(1)) / 1000;
}

/// "ingresses shop/web", or "3 ingresses, 2 services".
std::string describe(const std::map<std::string, store::ChangeSet>& changes) {
  std::string text;
  for (const auto& [resource, set] : changes) {
    if (changes.size() == 1 && set.objects.size() == 1 && !set.complete) {
      return resource + " " + set.objects.begin()->first.to_string();
    }
    text += fmt::format("{}{} {}", text.empty() ? "" : ", ", set.objects.size(), resource);
  }
  return text;
}

std::string_view describe(agent::Ack::Outcome outcome) {
  if (outcome == agent::Ack::Outcome::started) return "started HAProxy";
  return outcome == agent::Ack::Outcome::reloaded ? "reloaded HAProxy" : "applied at run time";
}

}  // namespace

EventCommentator::EventCommentator(Context& context, bool trace) : Component(context) {
  follow_start_up();
  follow_cycles();
  if (!trace) return;
  tracer_ = bus().observe(context, kTraceBacklog, [](const events::AnyEvent& event) {
    log::debug("event", {{"name", event.name}, {"cycle", event.correlation}});
  });
}

void EventCommentator::follow_start_up() {
  on<ControllerStartedEvent>([](const auto& /*event*/) { log::info("the configuration is valid"); });
  on<ResourceSyncCompleteEvent>([](const auto& event) {
    log::info("listed", {{"resource", event.data.resource}, {"objects", event.data.objects}});
  });
  on<ResourceWatchFailedEvent>([](const auto& event) {
    log::write(event.data.routine ? log::Level::debug : log::Level::warn, "a watch failed; retrying",
               {{"resource", event.data.resource}, {"error", event.data.error}});
  });
  on<IndexSyncOverdueEvent>([](const auto& event) {
    log::error("index sync is overdue; nothing is deployed until it is complete",
               {{"resource", event.data.resource}, {"error", event.data.error}});
  });
  on<ControllerShutdownEvent>(
      [](const auto& event) { log::info("stopping", {{"reason", event.data.reason}}); });
}

void EventCommentator::follow_cycles() {
  on<ReconciliationTriggeredEvent>([this](const auto& event) {
    cycles_.push_front({event.correlation, describe(event.data.changes), event.data.since});
    if (cycles_.size() > kRememberedCycles) cycles_.pop_back();
  });
  on<ReconciliationCompletedEvent>([this](const auto& event) {
    Cycle* cycle = find(event.correlation);
    if (cycle == nullptr) return;
    cycle->render_milliseconds = milliseconds(event.data.duration);
    log::debug("rendered",
               {{"cycle", cycle->id}, {"cause", cycle->cause}, {"render_ms", cycle->render_milliseconds}});
  });
  on<ReconciliationFailedEvent>([](const auto& event) {
    log::error("the cycle failed; HAProxy keeps what it had",
               {{"cycle", event.correlation}, {"error", event.data.error.to_string()}});
  });
  on<InstanceDeploymentFailedEvent>([](const auto& event) {
    log::error("the deployment failed", {{"cycle", event.correlation}, {"error", event.data.reason}});
  });
  on(&EventCommentator::report_deployment);
}

void EventCommentator::report_deployment(const Event<InstanceDeployedEvent>& event) {
  const agent::Ack& ack = event.data.ack;
  const Cycle* cycle = find(event.correlation);
  log::info(describe(ack.outcome),
            {{"cycle", event.correlation},
             {"cause", cycle != nullptr ? cycle->cause : Value()},
             {"reason", ack.reason.empty() ? Value() : ack.reason},
             {"commands", ack.outcome == agent::Ack::Outcome::applied ? ack.commands : Value()},
             {"old_workers", ack.old_workers != 0 ? ack.old_workers : Value()},
             {"render_ms", cycle != nullptr ? cycle->render_milliseconds : Value()},
             {"total_ms", cycle != nullptr ? milliseconds(event.published - cycle->since) : Value()}});
}

EventCommentator::Cycle* EventCommentator::find(CorrelationId id) {
  const auto found = std::ranges::find(cycles_, id, &Cycle::id);
  return found == cycles_.end() ? nullptr : &*found;
}

}  // namespace tactile::controller

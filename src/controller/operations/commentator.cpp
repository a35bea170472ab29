#include "controller/operations/commentator.hpp"

#include "core/log.hpp"

namespace tactile::controller {
namespace {

constexpr std::size_t kTraceBacklog = 10'000;

std::string_view describe(Cycle::Outcome outcome) {
  if (outcome == Cycle::Outcome::started) return "started HAProxy";
  if (outcome == Cycle::Outcome::reloaded) return "reloaded HAProxy";
  return outcome == Cycle::Outcome::runtime ? "applied at run time" : "shipped";
}

Value unless_empty(const std::string& text) { return text.empty() ? Value() : text; }

}  // namespace

EventCommentator::EventCommentator(Context& context, bool trace) : Component(context) {
  follow_configuration();
  follow_inputs();
  follow_fleet();
  on<ReconciliationFailedEvent>([](const auto& event) {
    log::error("the cycle failed; HAProxy keeps what it had",
               {{"cycle", event.correlation},
                {"error", event.data.error.to_string()},
                {"detail", unless_empty(event.data.error.detail)}});
  });
  on<ControllerShutdownEvent>(
      [](const auto& event) { log::info("stopping", {{"reason", event.data.reason}}); });
  if (!trace) return;
  tracer_ = bus().observe(context, kTraceBacklog, [](const events::AnyEvent& event) {
    log::debug("event", {{"name", event.name}, {"cycle", event.correlation}});
  });
}

void EventCommentator::report(const Cycle& cycle) {
  // A follower sends nothing, and the leader's log has the line.
  log::write(cycle.pods == 0 ? log::Level::debug : log::Level::info, describe(cycle.outcome),
             {{"cycle", cycle.id},
              {"cause", cycle.cause},
              {"reason", unless_empty(cycle.reload_reason)},
              {"commands", cycle.outcome == Cycle::Outcome::runtime ? cycle.commands : Value()},
              {"pods", fmt::format("{}/{}", cycle.reached, cycle.pods)},
              {"old_workers", cycle.old_workers != 0 ? cycle.old_workers : Value()},
              {"render_ms", in_milliseconds(cycle.render)},
              {"parse_ms", in_milliseconds(cycle.parse)},
              {"check_ms", in_milliseconds(cycle.check)},
              {"deploy_ms", in_milliseconds(cycle.deploy)},
              {"total_ms", in_milliseconds(cycle.total)}});
}

void EventCommentator::report(const InstanceDeployedEvent& caught_up) {
  Cycle alone;
  alone.add(caught_up.ack);
  log::info(
      describe(alone.outcome),
      {{"pod", caught_up.pod}, {"cause", "catching up"}, {"reason", unless_empty(alone.reload_reason)}});
}

void EventCommentator::follow_configuration() {
  on<ConfigResourceMissingEvent>([](const auto& event) {
    log::warn("the configuration doesn't exist; waiting for it", {{"config", event.data.name}});
  });
  on<ConfigInvalidEvent>([](const auto& event) {
    for (const Error& error : event.data.errors) {
      log::error("the configuration is invalid",
                 {{"error", error.to_string()}, {"detail", unless_empty(error.detail)}});
    }
  });
  on<ConfigActivatedEvent>([](const auto& event) {
    const Revision& revision = *event.data.revision;
    log::write(revision.restored ? log::Level::warn : log::Level::info,
               revision.restored ? "using the last valid configuration" : "using the configuration",
               {{"config", unless_empty(revision.source.name)}});
  });
}

void EventCommentator::follow_inputs() {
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
  on<HTTPResourceUpdatedEvent>([](const auto& event) {
    if (event.data.answer.error.empty()) return;
    log::warn("cannot fetch a URL; its last good content stays",
              {{"url", event.data.request.shown()}, {"error", event.data.answer.error}});
  });
  on<HTTPResourceRejectedEvent>([](const auto& event) {
    log::error("a URL's new content is invalid; its last good content stays",
               {{"url", event.data.request.shown()}, {"error", event.data.error.to_string()}});
  });
}

void EventCommentator::follow_fleet() {
  on<CredentialsUpdatedEvent>([](const auto& /*event*/) { log::info("loaded the credentials"); });
  on<CredentialsInvalidEvent>([](const auto& event) {
    log::error("the credentials are bad; those in use stay", {{"error", event.data.error.message}});
  });
  on<LeadershipChangedEvent>([](const auto& event) {
    log::info(event.data.leading ? "leading" : "following",
              {{"leader", unless_empty(event.data.leader)}, {"term", event.data.term}});
  });
  on<HAProxyPodAddedEvent>([](const auto& event) {
    log::info("found a pod",
              {{"pod", event.data.pod.name}, {"address", unless_empty(event.data.pod.address)}});
  });
  on<HAProxyPodRemovedEvent>(
      [](const auto& event) { log::info("a pod is gone", {{"pod", event.data.pod.name}}); });
  on<InstanceDeploymentFailedEvent>([](const auto& event) {
    log::write(event.data.refused ? log::Level::error : log::Level::warn, "a deployment failed",
               {{"cycle", event.correlation}, {"pod", event.data.pod}, {"error", event.data.reason}});
  });
}

}  // namespace tactile::controller

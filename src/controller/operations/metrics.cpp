#include "controller/operations/metrics.hpp"

#include <algorithm>
#include <set>

#include "core/pem.hpp"
#include "kube/metrics.hpp"

namespace tactile::controller {
namespace {

using namespace kube::metrics;

void add_standing(Registry& registry, const Standing& standing) {
  const auto set = [&](const char* name, const char* help, auto value) {
    gauges(registry, name, help).Add({}).Set(static_cast<double>(value));
  };
  set("tactile_leader", "1 if this replica leads.", standing.lead.leading);
  set("tactile_config_valid", "1 if the latest configuration is in use.",
      standing.config && !standing.restored && standing.config_errors.empty());
  set("tactile_cycle_failing", "1 while an error keeps changes from shipping.",
      !standing.cycle_error.empty());
  set("tactile_pods", "HAProxy pods found.", standing.pods.size());
  set("tactile_pods_behind", "Pods that are overdue with the latest text. Only the leader counts them.",
      std::ranges::count(standing.pod_states, true, &PodState::behind));
  if (standing.credentials_expiry) {
    set("tactile_credentials_expiry_timestamp_seconds",
        "When the controller's certificate for the agents expires.",
        seconds(standing.credentials_expiry->time_since_epoch()));
  }
  auto& rejected = gauges(registry, "tactile_rejected_objects", "Objects that are set aside.");
  auto& staleness =
      gauges(registry, "tactile_watch_staleness_seconds", "Since a watch last gave a sign of life.");
  for (const auto& [resource, when] : standing.heard) {
    rejected.Add({{"resource", resource}});
    staleness.Add({{"resource", resource}}).Set(seconds(events::Clock::now() - when));
  }
  for (const auto& [ref, reason] : standing.rejections)
    rejected.Add({{"resource", ref.resource}}).Increment();
}

}  // namespace

std::string_view kind_of_reload(std::string_view reason) {
  static constexpr std::pair<std::string_view, std::string_view> kStarts[] = {
      {"drift", "drift"},       {"something else", "drift"}, {"HAProxy refused", "refused_command"},
      {"HAProxy", "restart"},   {"the HAProxy", "restart"},  {"the first configuration", "restart"},
      {"backend ", "backend"},  {"server ", "server"},       {"a server", "server"},
      {"frontend ", "section"}, {"global", "section"},       {"defaults", "section"}};
  for (const auto& [start, kind] : kStarts) {
    if (reason.starts_with(start)) return kind;
  }
  const auto names = [&](std::string_view folder) { return reason.find(folder) != std::string_view::npos; };
  return names(kMapsFolder) || names(kFilesFolder) || names(kCertificatesFolder) ? "file" : "other";
}

struct Metrics::State {
  void observe_stage(const char* stage, events::Clock::duration time) {
    stages.Add({{"stage", stage}}, kSeconds).Observe(seconds(time));
  }

  Registry registry;
  Histogram& propagation =
      histograms(registry, "tactile_propagation_seconds", "From a change's arrival until all pods serve it.")
          .Add({}, kSeconds);
  Family<Histogram>& stages =
      histograms(registry, "tactile_stage_seconds", "Time in each stage of a deployed cycle.");
  Family<Counter>& cycles = counters(registry, "tactile_cycles_total", "Cycles, by how they ended.");
  Family<Counter>& reloads = counters(registry, "tactile_reloads_total", "Reloads of any pod, by reason.");
  Counter& failed_deployments =
      counters(registry, "tactile_deployment_failures_total", "Updates that a pod did not take.").Add({});
  Counter& failed_watches =
      counters(registry, "tactile_watch_failures_total", "Lists and watches that failed.").Add({});
  Counter& failed_urls =
      counters(registry, "tactile_url_failures_total", "New errors and invalid contents of URLs.").Add({});

  std::map<std::string, std::chrono::sys_seconds> expiries;
  /// The certificates that have changed since they were last read.
  std::set<std::string> unread;
};

Metrics::Metrics(Context& context) : Component(context), state_(std::make_unique<State>()) {
  State& state = *state_;
  Counter& completed = state.cycles.Add({{"result", "completed"}});
  Counter& failed = state.cycles.Add({{"result", "failed"}});
  on<ReconciliationCompletedEvent>([&completed](const auto& /*event*/) { completed.Increment(); });
  on<ReconciliationFailedEvent>([&failed](const auto& /*event*/) { failed.Increment(); });
  on<InstanceDeployedEvent>([&state](const auto& event) {
    const agent::Ack& ack = event.data.ack;
    if (ack.outcome != agent::Ack::Outcome::reloaded) return;
    state.reloads.Add({{"reason", std::string(kind_of_reload(ack.reason))}}).Increment();
  });
  on<InstanceDeploymentFailedEvent>(
      [&state](const auto& /*event*/) { state.failed_deployments.Increment(); });
  on<ResourceWatchFailedEvent>([&state](const auto& event) {
    if (!event.data.routine) state.failed_watches.Increment();
  });
  on<HTTPResourceUpdatedEvent>([&state](const auto& event) {
    if (!event.data.answer.error.empty()) state.failed_urls.Increment();
  });
  on<HTTPResourceRejectedEvent>([&state](const auto& /*event*/) { state.failed_urls.Increment(); });
  on<DeploymentStartedEvent>([&state](const auto& event) {
    if (event.data.complete) state.expiries.clear();
    if (!event.data.shipment->files) return;
    for (const auto& [path, edit] : *event.data.shipment->files) {
      if (!path.starts_with(kCertificatesFolder)) continue;
      state.expiries.erase(path);
      if (edit.exists) {
        state.unread.insert(path);
      } else {
        state.unread.erase(path);
      }
    }
  });
}

Metrics::~Metrics() = default;

void Metrics::observe(const Cycle& deployed) {
  if (deployed.render) state_->observe_stage("render", *deployed.render);
  if (deployed.parse) state_->observe_stage("parse", *deployed.parse);
  if (deployed.check) state_->observe_stage("check", *deployed.check);
  if (deployed.pods == 0) return;
  state_->observe_stage("deploy", *deployed.deploy);
  state_->propagation.Observe(seconds(*deployed.total));
}

net::HttpServer::Response Metrics::scrape(const Standing& standing, const FileSet& shipped) {
  for (const std::string& path : std::exchange(state_->unread, {})) {
    if (const auto expiry = certificate_expiry(shipped.text(path))) state_->expiries[path] = *expiry;
  }
  Registry present;
  add_standing(present, standing);
  counters(present, "tactile_dropped_events_total", "Events that an observer of the bus has missed.")
      .Add({})
      .Increment(static_cast<double>(bus().dropped()));
  auto& expiries =
      gauges(present, "tactile_certificate_expiry_timestamp_seconds", "When a served certificate expires.");
  for (const auto& [path, expiry] : state_->expiries) {
    expiries.Add({{"file", path}}).Set(seconds(expiry.time_since_epoch()));
  }
  return {200, to_text(state_->registry) + to_text(present), kContentType};
}

}  // namespace tactile::controller

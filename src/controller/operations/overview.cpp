#include "controller/operations/overview.hpp"

#include <algorithm>

namespace tactile::controller {
namespace {

Value describe(const Pod& pod, const std::vector<PodState>& states) {
  const auto state = std::ranges::find(states, pod, &PodState::pod);
  if (state == states.end()) return Value::map({{"name", pod.name}, {"address", pod.address}});
  return Value::map({{"name", pod.name},
                     {"address", pod.address},
                     {"state", state->behind ? "behind" : (state->connected ? "in step" : "connecting")},
                     {"haproxy", state->haproxy_version},
                     {"error", state->error}});
}

}  // namespace

Value Standing::to_value() const {
  std::vector<Value> errors;
  std::vector<Value> described;
  std::vector<Value> rejected;
  errors.reserve(config_errors.size());
  described.reserve(pods.size());
  rejected.reserve(rejections.size());
  for (const Error& error : config_errors) errors.emplace_back(error.to_string());
  for (const Pod& pod : pods) described.push_back(describe(pod, pod_states));
  for (const auto& [ref, reason] : rejections) {
    rejected.push_back(Value::map({{"object", ref.to_string()}, {"reason", reason}}));
  }
  const std::string_view state =
      !config ? "waiting" : (restored || !errors.empty() ? "last valid" : "active");
  return Value::map(
      {{"identity", identity},
       {"config",
        Value::map({{"name", config.value_or("")}, {"state", state}, {"errors", Value::list(errors)}})},
       {"cycleError", cycle_error},
       {"leader", lead.leader},
       {"leading", lead.leading},
       {"pods", Value::list(described)},
       {"rejections", Value::list(rejected)}});
}

Overview::Overview(Context& context, std::string identity)
    : Component(context), standing_{std::move(identity)} {
  on(&Overview::activate);
  on(&Overview::note_rejections);
  on<ConfigInvalidEvent>([this](const auto& event) {
    if (!event.data.revision->restored) standing_.config_errors = event.data.errors;
  });
  on<ReconciliationFailedEvent>([this](const auto& event) {
    if (event.scope == active_) standing_.cycle_error = event.data.error.to_string();
  });
  on<ReconciliationCompletedEvent>([this](const auto& event) {
    if (event.scope == active_ && event.data.settled) standing_.cycle_error.clear();
  });
  on<ValidationCompletedEvent>([this](const auto& event) {
    if (event.scope == active_ && event.data.phase == Phase::check) standing_.cycle_error.clear();
  });
  on<LeadershipChangedEvent>([this](const auto& event) { standing_.lead = event.data; });
  on<HAProxyPodsDiscoveredEvent>([this](const auto& event) { standing_.pods = event.data.pods; });
  on<FleetStateChangedEvent>([this](const auto& event) { standing_.pod_states = event.data.pods; });
  on<CredentialsUpdatedEvent>(
      [this](const auto& event) { standing_.credentials_expiry = event.data.expires; });
  on<ResourceIndexUpdatedEvent>([this](const auto& event) { hear(event, event.data.resource); });
  on<ResourceWatchQuietEvent>([this](const auto& event) { hear(event, event.data.resource); });
}

void Overview::activate(const Event<ConfigActivatedEvent>& event) {
  const auto& [revision, config] = event.data;
  active_ = event.scope;
  standing_.config = revision->source.name;
  standing_.restored = revision->restored;
  if (!revision->restored) standing_.config_errors.clear();
  standing_.cycle_error.clear();
  standing_.heard.clear();
  for (const auto& [name, watched] : config->watched_resources) standing_.heard[name] = event.published;
}

void Overview::note_rejections(const Event<DeploymentStartedEvent>& event) {
  if (event.data.complete) standing_.rejections.clear();
  for (const auto& [ref, effects] : event.data.shipment->effects) {
    if (effects.rejection) {
      standing_.rejections[ref] = effects.rejection->to_string();
    } else {
      standing_.rejections.erase(ref);
    }
  }
}

void Overview::hear(const events::AnyEvent& event, const std::string& resource) {
  if (event.scope == active_) standing_.heard[resource] = event.published;
}

}  // namespace tactile::controller

#include "controller/effects/warning_writer.hpp"

#include <ranges>

#include "controller/effects/authority.hpp"
#include "core/log.hpp"
#include "kube/event.hpp"

namespace tactile::controller {
namespace {

/// For one object. All objects share one queue of Events.
constexpr std::size_t kMostWarnings = 20;

}  // namespace

std::string WarningWriter::Warning::id() const {
  return fmt::format("{} {} {} {}", ref.to_string(), object["metadata"]["uid"].as_string(), reason, message);
}

WarningWriter::WarningWriter(Context& context, kube::Client& client, EventRenewal renewal)
    : Component(context), renewal_(renewal), writes_(client, {}) {
  writes_.pause();
  on<WriteAuthorityChangedEvent>([this](const auto& event) { write_during(event.data.tenure, writes_); });
  on<DeploymentCompletedEvent>([this](const auto& event) { report(event); });
}

void WarningWriter::report(const Event<DeploymentCompletedEvent>& event) {
  const render::EffectChanges& changes = event.data.effects;
  for (auto next = holding_.begin(); event.data.complete && next != holding_.end();) {
    if (const render::ObjectRef ref = (next++)->first; !changes.contains(ref)) report(ref, {});
  }
  for (const auto& [ref, effects] : changes) report(ref, effects);
}

void WarningWriter::report(const render::ObjectRef& ref, const render::Effects& effects) {
  std::set<std::string> earlier;
  if (auto entry = holding_.extract(ref)) earlier = std::move(entry.mapped());
  const auto hold = [&](std::string_view reason, std::string message) {
    const Warning warning{ref, effects.object, reason, std::move(message)};
    holding_[ref].insert(warning.id());
    if (earlier.erase(warning.id()) != 0) return;
    log::warn(warning.message, {{"object", ref.to_string()}, {"reason", reason}});
    record(warning, {});
  };
  if (!effects.object.is_undefined()) {
    if (effects.rejection) hold("Rejected", effects.rejection->to_string());
    for (const std::string& text : effects.warnings | std::views::take(kMostWarnings))
      hold("TemplateWarning", text);
    if (effects.warnings.size() > kMostWarnings)
      hold("TemplateWarning", fmt::format("and {} more warnings", effects.warnings.size() - kMostWarnings));
  }
  for (const std::string& id : earlier) writes_.drop(id);
}

void WarningWriter::record(const Warning& warning, net::Clock::duration delay) {
  const auto renew = [this, warning](const Result<std::string, kube::ApiError>& answer) {
    const bool exists = !answer && answer.error().code == kube::kConflict;
    if (!answer && !exists) log::warn("an Event was refused", {{"error", answer.error().message}});
    const auto held = holding_.find(warning.ref);
    if (held == holding_.end() || !held->second.contains(warning.id())) return;
    record(warning, exists ? renewal_.after_finding : renewal_.after_creating);
  };
  const auto create = [warning, renew] {
    return kube::WriteQueue::Write{kube::warning_event(warning.object, warning.reason, warning.message),
                                   renew};
  };
  writes_.plan(warning.id(), create, delay);
}

}  // namespace tactile::controller

#include "controller/effects/warning_writer.hpp"

#include "core/log.hpp"
#include "kube/event.hpp"

namespace tactile::controller {
namespace {

struct Warning {
  std::string_view reason;
  std::string message;
};

std::vector<Warning> warnings_in(const render::Effects& effects) {
  std::vector<Warning> warnings;
  if (effects.object.is_undefined()) return warnings;
  if (effects.rejection) warnings.push_back({"Rejected", effects.rejection->to_string()});
  for (const std::string& text : effects.warnings) warnings.push_back({"TemplateWarning", text});
  return warnings;
}

void log_refusal(const Result<std::string, kube::ApiError>& answer) {
  if (!answer && answer.error().code != kube::kConflict) {
    log::warn("an Event was refused", {{"error", answer.error().message}});
  }
}

}  // namespace

WarningWriter::WarningWriter(Context& context, kube::Client& client)
    : Component(context), writes_(client, {}) {
  on(&WarningWriter::report);
}

void WarningWriter::report(const Event<DeploymentCompletedEvent>& event) {
  for (const auto& [ref, effects] : event.data.effects) {
    std::set<std::string> earlier;
    if (auto entry = reported_.extract(ref)) earlier = std::move(entry.mapped());
    for (const Warning& warning : warnings_in(effects)) {
      const std::string name = ref.to_string() + " " + warning.message;
      reported_[ref].insert(name);
      if (earlier.erase(name) != 0) continue;
      log::warn(warning.message, {{"object", ref.to_string()}, {"reason", warning.reason}});
      writes_.put(name, kube::warning_event(effects.object, warning.reason, warning.message), log_refusal);
    }
    for (const std::string& name : earlier) writes_.drop(name);
  }
}

}  // namespace tactile::controller

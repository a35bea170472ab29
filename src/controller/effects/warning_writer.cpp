#include "controller/effects/warning_writer.hpp"

#include <fmt/chrono.h>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/log.hpp"

namespace tactile::controller {
namespace {

/// The API's limit for an Event's note.
constexpr std::size_t kMaxMessageBytes = 1024;

struct Warning {
  std::string_view reason;
  std::string message;
};

std::string shortened(std::string text) {
  constexpr std::string_view kEllipsis = "...";
  if (text.size() <= kMaxMessageBytes) return text;
  std::size_t end = kMaxMessageBytes - kEllipsis.size();
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xC0U) == 0x80U) --end;  // Inside a character.
  return text.substr(0, end).append(kEllipsis);
}

std::vector<Warning> warnings_in(const render::Effects& effects) {
  std::vector<Warning> warnings;
  if (effects.object.is_undefined()) return warnings;
  if (effects.rejection) warnings.push_back({"Rejected", shortened(effects.rejection->to_string())});
  for (const std::string& text : effects.warnings) warnings.push_back({"TemplateWarning", shortened(text)});
  return warnings;
}

Value reference_to(const Value& object) {
  const Value& metadata = object["metadata"];
  return Value::map({{"apiVersion", object["apiVersion"]},
                     {"kind", object["kind"]},
                     {"namespace", metadata["namespace"]},
                     {"name", metadata["name"]},
                     {"uid", metadata["uid"]}});
}

std::string name_of(const Value& reference, const Warning& warning) {
  return "tactile." +
         sha256(to_json(Value::list({reference, warning.reason, warning.message}))).substr(0, 32);
}

kube::Request create_event(const std::string& name, const Value& reference, const Warning& warning) {
  const std::string now = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  const std::string_view ns = reference["namespace"].as_string();
  return {.verb = kube::Verb::create,
          .resource = {"v1", "events"},
          .object = {.ns = std::string(ns.empty() ? "default" : ns)},
          .body = to_json(Value::map({{"apiVersion", "v1"},
                                      {"kind", "Event"},
                                      {"metadata", Value::map({{"name", name}})},
                                      {"involvedObject", reference},
                                      {"type", "Warning"},
                                      {"reason", warning.reason},
                                      {"message", warning.message},
                                      {"source", Value::map({{"component", "tactile"}})},
                                      {"firstTimestamp", now},
                                      {"lastTimestamp", now},
                                      {"count", 1}}))};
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
      const Value reference = reference_to(effects.object);
      const std::string name = name_of(reference, warning);
      reported_[ref].insert(name);
      if (earlier.erase(name) != 0) continue;
      log::warn(warning.message, {{"object", ref.to_string()}, {"reason", warning.reason}});
      writes_.put(name, create_event(name, reference, warning), log_refusal);
    }
    for (const std::string& name : earlier) writes_.drop(name);
  }
}

}  // namespace tactile::controller

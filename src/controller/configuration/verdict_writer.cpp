#include "controller/configuration/verdict_writer.hpp"

#include "core/json.hpp"
#include "core/log.hpp"
#include "kube/conditions.hpp"
#include "kube/event.hpp"

namespace tactile::controller {
namespace {

/// Well below the 32 KiB that a condition's message may have.
constexpr std::size_t kMaxMessageBytes = 16'000;
constexpr std::string_view kInvalid = "InvalidConfiguration";

void log_refusal(const Result<std::string, kube::ApiError>& answer) {
  if (!answer && answer.error().code != kube::kConflict) {
    log::warn("the configuration's verdict was refused", {{"error", answer.error().message}});
  }
}

}  // namespace

VerdictWriter::VerdictWriter(Context& context, kube::Client& client, const ConfigWatcher& watcher)
    : Component(context), watcher_(watcher), writes_(client, {}) {
  on<ConfigInvalidEvent>([this](const auto& event) { judge(event.data.revision, event.data.errors); });
  on<ConfigActivatedEvent>([this](const auto& event) {
    if (!std::exchange(elects_, true)) may_write_ = false;
    judge(event.data.revision, {});
  });
  // A replica that was still starting may have written another verdict.
  on<ConfigResourceTouchedEvent>([this](const auto& /*event*/) {
    if (elects_ && errors_.empty()) write();
  });
  on<LeadershipChangedEvent>([this](const auto& event) {
    may_write_ = event.data.leading;
    write();
  });
}

void VerdictWriter::judge(const SharedRevision& revision, const Errors& errors) {
  if (revision != watcher_.revision()) return;
  judged_ = revision;
  errors_.clear();
  for (const Error& error : errors) {
    if (errors_.size() < kMaxMessageBytes) errors_ += (errors_.empty() ? "" : "\n") + error.to_string();
  }
  write();
}

void VerdictWriter::write() {
  if (!may_write_ || !judged_ || judged_ != watcher_.revision()) return;
  const Value& object = watcher_.object();
  if (!errors_.empty()) writes_.put("event", kube::warning_event(object, kInvalid, errors_), log_refusal);
  const ConfigReference& reference = watcher_.reference();
  if (reference.is_config_map()) return;

  const Value ready = Value::map({{"type", "Ready"},
                                  {"status", errors_.empty() ? "True" : "False"},
                                  {"reason", errors_.empty() ? "Active" : kInvalid},
                                  {"message", errors_.empty() ? "This version is in use." : errors_},
                                  {"observedGeneration", object["metadata"]["generation"]}});
  const Value status =
      kube::stamp_conditions(Value::map({{"conditions", Value::list({ready})}}), object["status"]);
  if (status == object["status"]) return writes_.drop("status");
  const Value body = Value::map({{"apiVersion", object["apiVersion"]},
                                 {"kind", object["kind"]},
                                 {"metadata", Value::map({{"name", reference.key.name}})},
                                 {"status", status}});
  writes_.put("status",
              {.verb = kube::Verb::apply,
               .resource = reference.resource,
               .object = reference.key,
               .subresource = "status",
               .query = {{"fieldManager", "tactile"}, {"force", "true"}},
               .body = to_json(body)},
              log_refusal);
}

}  // namespace tactile::controller

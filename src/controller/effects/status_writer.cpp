#include "controller/effects/status_writer.hpp"

#include "core/json.hpp"
#include "core/log.hpp"

namespace tactile::controller {
namespace {

kube::Request apply_status(const config::WatchedResource& watched, const store::ObjectKey& key,
                           const Value& kind, const Value& status) {
  const Value metadata = Value::map({{"name", key.name}, {"namespace", key.ns.empty() ? Value() : key.ns}});
  return {.verb = kube::Verb::apply,
          .resource = {watched.api_version, watched.resources},
          .object = key,
          .subresource = "status",
          .query = {{"fieldManager", "tactile"}, {"force", "true"}},
          .body = to_json(Value::map({{"apiVersion", watched.api_version},
                                      {"kind", kind},
                                      {"metadata", metadata},
                                      {"status", status}}))};
}

}  // namespace

StatusWriter::StatusWriter(Context& context, kube::Client& client) : Component(context), writes_(client, {}) {
  on<ConfigActivatedEvent>([this](const auto& event) { config_ = event.data.config; });
  on(&StatusWriter::observe);
  on(&StatusWriter::want);
}

void StatusWriter::observe(const Event<ResourceIndexUpdatedEvent>& event) {
  const auto& [resource, changes] = event.data;
  auto& statuses = observed_[resource];
  if (changes.complete) statuses.clear();
  for (const auto& [key, object] : changes.objects) {
    if (const Value& status = object["status"]; status.is_undefined()) {
      statuses.erase(key);
    } else {
      statuses[key] = status;
    }
    // A deletion is left to the render that follows it.
    if (!object.is_undefined()) compare({resource, key});
  }
}

void StatusWriter::want(const Event<DeploymentCompletedEvent>& event) {
  for (const auto& [ref, effects] : event.data.effects) {
    const auto earlier = wanted_.find(ref);
    if (effects.object.is_undefined()) {
      wanted_.erase(ref);
      writes_.drop(ref.to_string());
    } else if (effects.status != (earlier == wanted_.end() ? Value() : earlier->second.status)) {
      wanted_[ref] = {effects.object["kind"], effects.status};
      compare(ref);
    }
  }
}

void StatusWriter::compare(const render::ObjectRef& ref) {
  const auto found = wanted_.find(ref);
  if (found == wanted_.end()) return;
  const auto& [kind, status, outcome] = found->second;
  const auto& statuses = observed_[ref.resource];
  const auto observed = statuses.find(ref.key);
  const Value actual = observed == statuses.end() ? Value() : observed->second;

  if ((!status.is_undefined() && actual == status) || (outcome && actual == *outcome)) {
    return writes_.drop(ref.to_string());
  }
  writes_.put(ref.to_string(),
              apply_status(config_->watched_resources.at(ref.resource), ref.key, kind, status),
              [this, ref, status](const auto& answer) { on_written(ref, status, answer); });
}

void StatusWriter::on_written(const render::ObjectRef& ref, const Value& status,
                              const Result<std::string, kube::ApiError>& answer) {
  const auto found = wanted_.find(ref);
  if (found == wanted_.end() || found->second.status != status) return;
  if (!answer) log::warn("the status was refused", {{"error", answer.error().message}});
  if (status.is_undefined()) {
    wanted_.erase(found);
  } else if (answer) {
    found->second.outcome = parse_json(*answer).value_or(Value())["status"];
  }
}

}  // namespace tactile::controller

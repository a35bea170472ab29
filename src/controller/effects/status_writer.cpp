#include "controller/effects/status_writer.hpp"

#include <algorithm>

#include "controller/effects/authority.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "kube/conditions.hpp"
#include "kube/fields.hpp"

namespace tactile::controller {
namespace {

constexpr std::string_view kManager = "tactile";

std::string id_of(const config::WatchedResource& watched, const store::ObjectKey& key) {
  return kube::Resource{watched.api_version, watched.resources}.to_string() + " " + key.to_string();
}

/// Other managers' members don't count, but one of ours that is no longer wanted does.
bool agrees(const Value& wanted, const Value& actual, const Value& owned) {
  constexpr std::string_view kMember = "f:";
  const auto same = [&](std::string_view member) { return wanted[member] == actual[member]; };
  return std::ranges::all_of(wanted.keys(), [&](const Value& key) { return same(key.as_string()); }) &&
         std::ranges::all_of(owned.keys(), [&](const Value& key) {
           return !key.as_string().starts_with(kMember) || same(key.as_string().substr(kMember.size()));
         });
}

Value with_empty_lists(const Value& status) {
  Value lists = Value::map();
  for (const Value& key : status.keys()) {
    if (status[key.as_string()].is_list()) lists = lists.with(key, Value::list());
  }
  return lists;
}

}  // namespace

StatusWriter::StatusWriter(Context& context, kube::Client& client)
    : Component(context), writes_(client, kEffectPace) {
  writes_.pause();
  on<WriteAuthorityChangedEvent>([this](const auto& event) { write_during(event.data.tenure, writes_); });
  on<GenerationStartedEvent>(
      [this](const auto& event) { generations_[event.scope].config = event.data.config; });
  on<ConfigActivatedEvent>([this](const auto& event) { generations_.at(event.scope).activated = true; });
  on<GenerationEndedEvent>([this](const auto& event) {
    const auto ended = generations_.find(event.scope);
    if (ended != generations_.end() && !ended->second.activated) generations_.erase(ended);
  });
  on(&StatusWriter::observe);
  on<DeploymentCompletedEvent>([this](const auto& event) { want(event); });
}

void StatusWriter::observe(const Event<ResourceIndexUpdatedEvent>& event) {
  const auto generation = generations_.find(event.scope);
  if (generation == generations_.end()) return;
  const auto& [resource, changes] = event.data;
  const config::WatchedResource& watched = generation->second.config->watched_resources.at(resource);
  auto& objects = generation->second.objects[resource];
  if (changes.complete) objects.clear();
  for (const auto& [key, object] : changes.objects) {
    const Value owned = kube::applied_fields(object, kManager, "status")["f:status"];
    if (object.is_undefined() ||
        (object["status"].is_undefined() && watched.store == config::StoreKind::on_demand)) {
      objects.erase(key);
    } else {
      objects[key] = {object["status"], owned, object["metadata"]["resourceVersion"]};
    }

    const auto entry = wanted_.empty() ? wanted_.end() : wanted_.find(id_of(watched, key));
    if (entry == wanted_.end()) continue;
    if (!entry->second.status.is_undefined()) {
      // A deletion is left to the render that follows it.
      // A write to shared lists that met a conflict has been waiting for this version.
      const bool awaited = !entry->second.written && !entry->second.own_items.is_undefined();
      if (!object.is_undefined())
        compare_later(entry->first, awaited ? net::Clock::duration() : kRepairDelay);
    } else if (owned.is_undefined() && !entry->second.sent) {
      forget(entry);  // The leader has retracted it.
    }
  }
}

void StatusWriter::want(const Event<DeploymentCompletedEvent>& event) {
  const DeploymentCompletedEvent& served = event.data;
  if (!generations_.contains(served.generation)) return;
  for (const auto& [ref, effects] : served.effects) want(served.generation, ref, effects);
  if (!served.complete) return;

  for (auto next = wanted_.begin(); next != wanted_.end();) {
    const auto entry = next++;
    const Wanted& wanted = entry->second;
    if (wanted.generation != served.generation || !served.effects.contains(wanted.ref)) retract(entry);
  }
  // Scopes count up.
  generations_.erase(generations_.begin(), generations_.find(served.generation));
}

void StatusWriter::want(Scope generation, const render::ObjectRef& ref, const render::Effects& effects) {
  const auto& resources = generations_.at(generation).config->watched_resources;
  const auto watched = resources.find(ref.resource);
  if (watched == resources.end()) return;  // An applied object.
  const std::string id = id_of(watched->second, ref.key);

  if (effects.status.is_undefined() || effects.object.is_undefined()) {
    // Two entries of `watchedResources` may hold one object.
    const auto entry = wanted_.find(id);
    if (entry == wanted_.end() || entry->second.ref != ref) return;
    return effects.object.is_undefined() ? forget(entry) : retract(entry);
  }
  Wanted& wanted = wanted_[id];
  const Value& uid = effects.object["metadata"]["uid"];
  if (wanted.uid != uid) wanted = {.uid = uid, .answered = effects.object["status"]};
  wanted.generation = generation;
  wanted.leaving = false;
  wanted.ref = ref;
  wanted.resource = {watched->second.api_version, watched->second.resources};
  wanted.kind = effects.object["kind"];
  wanted.own_items = effects.own_items;
  if (std::exchange(wanted.status, effects.status) != effects.status) wanted.written = false;
  compare_later(id);
}

void StatusWriter::retract(WantedById::iterator entry) {
  Wanted& wanted = entry->second;
  if (wanted.status.is_undefined()) return;
  if (!wanted.own_items.is_undefined()) {
    // To give the lists up would delete the others' items too.
    wanted.status = with_empty_lists(wanted.status);
    wanted.written = false;
    wanted.leaving = true;
    return compare_later(entry->first);
  }
  if (!wanted.sent && observed(wanted).owned.is_undefined()) return forget(entry);
  wanted.status = {};
  compare_later(entry->first);
}

void StatusWriter::forget(WantedById::iterator entry) {
  writes_.drop(entry->first);
  wanted_.erase(entry);
}

void StatusWriter::compare_later(const std::string& id, net::Clock::duration delay) {
  writes_.plan(id, [this, id] { return compare(id); }, delay);
}

StatusWriter::Observed StatusWriter::observed(const Wanted& wanted) const {
  const Generation& generation = generations_.at(wanted.generation);
  if (const auto objects = generation.objects.find(wanted.ref.resource);
      objects != generation.objects.end()) {
    if (const auto found = objects->second.find(wanted.ref.key); found != objects->second.end())
      return found->second;
  }
  // A watch of metadata shows no status.
  const bool hidden =
      generation.config->watched_resources.at(wanted.ref.resource).store == config::StoreKind::on_demand;
  return hidden && wanted.sent ? Observed{wanted.answered} : Observed();
}

std::optional<kube::WriteQueue::Write> StatusWriter::compare(const std::string& id) {
  Wanted& wanted = wanted_.at(id);
  if (wanted.status.is_undefined()) return write(id, {}, {});
  const auto [actual, owned, version] = observed(wanted);
  if (wanted.written && actual == wanted.answered) return std::nullopt;
  Value status = kube::stamp_conditions(wanted.status, actual.is_undefined() ? wanted.answered : actual);
  if (wanted.own_items.is_undefined())
    return agrees(status, actual, owned) ? std::nullopt : std::optional(write(id, status, {}));

  status = kube::with_others_items(status, actual, wanted.own_items);
  if (agrees(status, actual, {})) {
    if (wanted.leaving) forget(wanted_.find(id));
    return std::nullopt;
  }
  return write(id, status, version);
}

kube::WriteQueue::Write StatusWriter::write(const std::string& id, const Value& status,
                                            const Value& resource_version) {
  Wanted& wanted = wanted_.at(id);
  wanted.sent = true;
  const store::ObjectKey& key = wanted.ref.key;
  const Value metadata = Value::map({{"name", key.name},
                                     {"namespace", key.ns.empty() ? Value() : key.ns},
                                     {"uid", wanted.uid},
                                     {"resourceVersion", resource_version}});
  return kube::WriteQueue::Write{
      {.verb = kube::Verb::apply,
       .resource = wanted.resource,
       .object = key,
       .subresource = "status",
       .query = {{"fieldManager", std::string(kManager)}, {"force", "true"}},
       .body = to_json(Value::map({{"apiVersion", wanted.resource.api_version},
                                   {"kind", wanted.kind},
                                   {"metadata", metadata},
                                   {"status", status}}))},
      [this, id, asked = wanted.status](const auto& answer) { on_written(id, asked, answer); }};
}

void StatusWriter::on_written(const std::string& id, const Value& status,
                              const Result<std::string, kube::ApiError>& answer) {
  const auto entry = wanted_.find(id);
  if (entry == wanted_.end() || entry->second.status != status) return;
  if (status.is_undefined()) return forget(entry);
  if (!answer && answer.error().code == kube::kConflict && !entry->second.own_items.is_undefined()) return;
  if (entry->second.leaving) return forget(entry);
  if (!answer) return log::warn("a status was refused", {{"error", answer.error().message}});
  entry->second.answered = parse_json(*answer).value_or(Value())["status"];
  entry->second.written = true;
}

}  // namespace tactile::controller

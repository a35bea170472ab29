#include "controller/effects/object_writer.hpp"

#include <algorithm>
#include <cctype>

#include "controller/effects/authority.hpp"
#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/log.hpp"

namespace tactile::controller {
namespace {

/// Readable, unique, and fit for a label's value and an object's name.
std::string label_for(const std::string& owner) {
  std::string readable = owner.substr(0, 50);
  std::ranges::transform(readable, readable.begin(),
                         [](unsigned char c) { return std::isalnum(c) == 0 ? '-' : std::tolower(c); });
  return readable + "-" + sha256(owner).substr(0, 8);
}

}  // namespace

ObjectWriter::Lead::Lead(kube::Client& client, std::shared_ptr<const Tenure> given)
    : tenure(std::move(given)), timer(client.loop()), writes(client, {}) {
  write_during(tenure, writes);
}

ObjectWriter::ObjectWriter(Context& context, kube::Client& client, const std::string& owner, std::string ns)
    : Component(context),
      client_(client),
      owner_(label_for(owner)),
      inventory_key_{std::move(ns), "tactile-applied-" + owner_} {
  on<WriteAuthorityChangedEvent>([this](const auto& event) {
    lead_.reset();
    if (event.data.tenure) lead_.emplace(client_, event.data.tenure);
    review();
  });
  on(&ObjectWriter::want);
}

void ObjectWriter::want(const Event<DeploymentCompletedEvent>& event) {
  const render::EffectChanges& changes = event.data.effects;
  bool changed = event.data.complete;
  if (event.data.complete) {
    served_ = true;
    for (const auto& [kind, objects] : wanted_) {
      for (auto next = objects.begin(); next != objects.end();) {
        const store::ObjectKey key = (next++)->first;
        if (!changes.contains(render::ObjectRef::applied(kind, key))) set(kind, key, {});
      }
    }
  }
  for (const auto& [ref, effects] : changes) {
    if (ref.applied_kind().empty()) continue;
    set(std::string(ref.applied_kind()), ref.key, effects.applied);
    changed = true;
  }
  if (changed) review();
}

void ObjectWriter::set(const std::string& kind, const store::ObjectKey& key, const Value& object) {
  if (object.is_undefined()) {
    wanted_[kind].erase(key);
  } else {
    wanted_[kind][key] = object;
  }
  if (!lead_) return;
  if (const auto owned = lead_->kinds.find(kind); owned != lead_->kinds.end()) owned->second.changed(key);
}

ObjectWriter::Inventory ObjectWriter::needed() const {
  Inventory kinds = *lead_->inventory;
  for (const auto& [kind, owned] : lead_->kinds) {
    if (owned.idle()) kinds.erase(kind);
  }
  for (const auto& [kind, objects] : wanted_) {
    if (!objects.empty()) kinds[kind] = objects.begin()->second["apiVersion"].as_string();
  }
  return kinds;
}

/// Gives each kind of the inventory its OwnedKind, and brings the inventory up to date.
void ObjectWriter::review() {
  if (!lead_ || !served_) return;
  if (!lead_->inventory) return read_inventory();
  const Inventory& listed = *lead_->inventory;
  std::erase_if(lead_->kinds, [&](const auto& owned) {
    const auto found = listed.find(owned.first);
    return found == listed.end() || found->second != owned.second.api_version();
  });
  for (const auto& [kind, api_version] : listed) {
    lead_->kinds.try_emplace(
        kind, client_,
        OwnedKind::Options{.api_version = api_version,
                           .kind = kind.substr(0, kind.find('.')),
                           .owner = owner_,
                           .tenure = lead_->tenure,
                           .on_idle = [this] { lead_->timer.start({}, [this] { review(); }); }},
        wanted_[kind]);
  }
  lead_->writes.plan("", [this] { return write_inventory(); });
}

void ObjectWriter::read_inventory() {
  if (lead_->reading) return;
  lead_->reading =
      client_.send({.verb = kube::Verb::get, .resource = {"v1", "configmaps"}, .object = inventory_key_},
                   [this](const auto& answer) { on_inventory(answer); });
}

void ObjectWriter::on_inventory(const Result<std::string, kube::ApiError>& answer) {
  lead_->reading.reset();
  if (answer || answer.error().code == kube::kNotFound) {
    const Value data = answer ? parse_json(*answer).value_or(Value())["data"] : Value();
    Inventory& inventory = lead_->inventory.emplace();
    for (const Value& kind : data.keys())
      inventory.emplace(kind.as_string(), data[kind.as_string()].as_string());
    return review();
  }
  // An installation that applies nothing needs no such right.
  const bool in_use = std::ranges::any_of(wanted_, [](const auto& kind) { return !kind.second.empty(); });
  if (!in_use && answer.error().code == kube::kForbidden) return;
  if (!lead_->backoff.failing()) log::warn("cannot apply", {{"error", answer.error().message}});
  lead_->timer.start(lead_->backoff.next(), [this] { review(); });
}

std::optional<kube::WriteQueue::Write> ObjectWriter::write_inventory() {
  Inventory kinds = needed();
  if (kinds == *lead_->inventory) return std::nullopt;
  // From here on, no object may be made of a kind that is leaving the list.
  std::erase_if(lead_->kinds, [&](const auto& owned) { return !kinds.contains(owned.first); });
  std::erase_if(*lead_->inventory, [&](const auto& listed) { return !kinds.contains(listed.first); });

  kube::Request request{
      .verb = kube::Verb::remove, .resource = {"v1", "configmaps"}, .object = inventory_key_};
  if (!kinds.empty()) {
    const std::vector<std::pair<Value, Value>> data(kinds.begin(), kinds.end());
    request.verb = kube::Verb::apply;
    request.query = {{"fieldManager", "tactile"}, {"force", "true"}};
    request.body = to_json(Value::map({{"apiVersion", "v1"},
                                       {"kind", "ConfigMap"},
                                       {"metadata", Value::map({{"name", inventory_key_.name}})},
                                       {"data", Value::map(data)}}));
  }
  return kube::WriteQueue::Write{std::move(request), [this, kinds = std::move(kinds)](const auto& answer) {
                                   if (!answer && !kinds.empty())
                                     return log::error("cannot apply", {{"error", answer.error().message}});
                                   lead_->inventory = kinds;
                                   review();
                                 }};
}

}  // namespace tactile::controller

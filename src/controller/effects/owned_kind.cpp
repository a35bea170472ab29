#include "controller/effects/owned_kind.hpp"

#include "controller/effects/authority.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "kube/fields.hpp"

namespace tactile::controller {
namespace {

constexpr std::string_view kOwnerLabel = "tactile.dev/owner";
/// No watch tells when someone else's object is out of the way, or a missing namespace is there.
constexpr auto kLookAgain = std::chrono::seconds(10);

/// Without what changes while our fields stay as they are.
Value content_of(const Value& object) {
  return object.without("status").with(
      "metadata", object["metadata"].without("resourceVersion").without("managedFields"));
}

}  // namespace

OwnedKind::OwnedKind(kube::Client& client, Options options, const Objects& wanted)
    : client_(client),
      options_(std::move(options)),
      manager_("tactile/" + options_.owner),
      wanted_(wanted),
      writes_(client, kEffectPace),
      rediscover_(client.loop()) {
  write_during(options_.tenure, writes_);
  discover();
}

void OwnedKind::discover() {
  discovery_ = client_.send({.verb = kube::Verb::get, .resource = {options_.api_version, ""}},
                            [this](const auto& answer) { on_discovery(answer); });
}

void OwnedKind::on_discovery(const Result<std::string, kube::ApiError>& answer) {
  const Value served = answer ? parse_json(*answer).value_or(Value()) : Value();
  for (const Value& entry : served["resources"].items()) {
    const std::string_view plural = entry["name"].as_string();
    if (entry["kind"].as_string() != options_.kind || plural.find('/') != std::string_view::npos) continue;
    resource_ = {options_.api_version, std::string(plural)};
    namespaced_ = entry["namespaced"].as_bool();
    listed_ = false;
    watcher_.emplace(
        client_,
        kube::WatchOptions{.resource = resource_,
                           .label_selector = fmt::format("{}={}", kOwnerLabel, options_.owner)},
        [this](const store::ChangeSet& changes) { observe(changes); },
        [this](const kube::ApiError& error) {
          if (!error.needs_fresh_list) complain("", error.message);
        });
    return;
  }
  rediscover_.start(backoff_.next(), [this] { discover(); });
  if (!answer && answer.error().code != kube::kNotFound) return complain("", answer.error().message);
  // There are no objects of a kind that doesn't exist.
  listed_ = true;
  if (idle()) return options_.on_idle();
  complain("", fmt::format("the API server has no such kind in {}", options_.api_version));
}

bool OwnedKind::is_ours(const Value& object) const {
  return !kube::applied_fields(object, manager_).is_undefined();
}

void OwnedKind::observe(const store::ChangeSet& changes) {
  if (changes.complete) {
    known_.clear();
    complaints_.erase("");
    for (const auto& [key, object] : wanted_) compare_later(key, {});
    listed_ = true;
  }
  for (const auto& [key, object] : changes.objects) {
    if (is_ours(object)) {
      known_[key].object = object;
    } else {
      known_.erase(key);
    }
    compare_later(key, kRepairDelay);
  }
  if (idle()) options_.on_idle();
}

void OwnedKind::changed(const store::ObjectKey& key) {
  if (watcher_ && listed_) compare_later(key, {});
  if (idle()) options_.on_idle();
}

void OwnedKind::compare_later(const store::ObjectKey& key, net::Clock::duration delay) {
  writes_.plan(key.to_string(), [this, key] { return compare(key); }, delay);
}

void OwnedKind::forget(const store::ObjectKey& key) {
  known_.erase(key);
  complaints_.erase(key.to_string());
  if (idle()) options_.on_idle();
}

OwnedKind::Write OwnedKind::compare(const store::ObjectKey& key) {
  const auto wanted = wanted_.find(key);
  const auto known = known_.find(key);
  if (wanted == wanted_.end()) {
    if (known != known_.end() && !known->second.object.is_undefined())
      return remove(key, known->second.object);
    forget(key);
    return std::nullopt;
  }
  if (key.ns.empty() == namespaced_) {
    complain(key.to_string(), namespaced_ ? "it needs a namespace" : "this kind has no namespace");
    return std::nullopt;
  }
  if (known == known_.end()) return look_up(key);

  const auto& [actual, asked, answered] = known->second;
  const Value marked = kube::with_metadata_entry(kube::with_applied_hash(wanted->second), "labels",
                                                 kOwnerLabel, options_.owner);
  if (kube::is_part_of(marked, actual) || (asked == marked && content_of(actual) == answered))
    return std::nullopt;
  return apply(key, marked, actual);
}

/// The watch shows neither others' objects, nor one of ours that has lost its label.
OwnedKind::Write OwnedKind::look_up(const store::ObjectKey& key) {
  const auto on_answer = [this, key](const Result<std::string, kube::ApiError>& answer) {
    const Value object = answer ? parse_json(*answer).value_or(Value()) : Value();
    if (answer ? is_ours(object) : answer.error().code == kube::kNotFound) {
      known_.try_emplace(key, Known{object});
      return compare_later(key, {});
    }
    complain(key.to_string(), answer ? "it exists, and isn't ours" : answer.error().message);
    compare_later(key, kLookAgain);
  };
  return {{{.verb = kube::Verb::get, .resource = resource_, .object = key}, on_answer}};
}

OwnedKind::Write OwnedKind::apply(const store::ObjectKey& key, const Value& wanted, const Value& existing) {
  const auto on_answer = [this, key, wanted](const Result<std::string, kube::ApiError>& answer) {
    if (answer) {
      complaints_.erase(key.to_string());
      const auto known = known_.find(key);
      const auto stored = parse_json(*answer);
      if (known == known_.end() || !stored) return;
      if (known->second.object.is_undefined()) known->second.object = *stored;
      known->second.asked = wanted;
      known->second.answered = content_of(*stored);
      return;
    }
    const auto& error = answer.error();
    if (error.code == kube::kConflict) {
      known_.erase(key);
      return compare_later(key, kRepairDelay);
    }
    complain(key.to_string(), error.message);
    if (error.code == kube::kNotFound) compare_later(key, kLookAgain);
  };
  return {{{.verb = kube::Verb::apply,
            .resource = resource_,
            .object = key,
            .query = {{"fieldManager", manager_}, {"force", "true"}},
            .body = to_json(kube::only_over(existing, wanted))},
           on_answer}};
}

OwnedKind::Write OwnedKind::remove(const store::ObjectKey& key, const Value& existing) {
  const Value& metadata = existing["metadata"];
  if (!metadata["deletionTimestamp"].is_undefined()) return std::nullopt;
  const auto on_answer = [this, key](const Result<std::string, kube::ApiError>& answer) {
    const bool gone =
        answer || answer.error().code == kube::kNotFound || answer.error().code == kube::kConflict;
    gone ? forget(key) : complain(key.to_string(), answer.error().message);
  };
  return {{kube::deletion_of(resource_, existing), on_answer}};
}

void OwnedKind::complain(const std::string& subject, const std::string& problem) {
  if (std::exchange(complaints_[subject], problem) == problem) return;
  log::warn("cannot apply",
            {{"kind", options_.kind}, {"object", subject.empty() ? Value() : subject}, {"error", problem}});
}

}  // namespace tactile::controller

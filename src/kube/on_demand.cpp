#include "kube/on_demand.hpp"

namespace tactile::kube {
namespace {

const WritePace kFetchPace{
    .interval = {}, .backoff = {std::chrono::milliseconds(200), std::chrono::seconds(10)}, .at_once = 16};

bool agree_in(std::string_view field, const Value& a, const Value& b) {
  return a["metadata"][field] == b["metadata"][field];
}

}  // namespace

OnDemand::OnDemand(Client& client, Resource resource, Watcher::OnChanges on_changes,
                   Watcher::OnError on_error)
    : resource_(std::move(resource)),
      on_changes_(std::move(on_changes)),
      on_error_(std::move(on_error)),
      requests_(client, kFetchPace) {}

void OnDemand::observe(store::ChangeSet stubs) {
  if (stubs.complete)
    std::erase_if(known_, [&](const auto& known) { return !stubs.objects.contains(known.first); });
  for (auto next = stubs.objects.begin(); next != stubs.objects.end();) {
    const auto entry = next++;
    auto& [key, stub] = *entry;
    if (stub.is_undefined()) {
      known_.erase(key);
      continue;
    }
    Known& known = known_[key];
    known.stub = stub;
    if (!wanted_.contains(key)) continue;
    fetch(key);
    if (!stubs.complete) {
      stubs.objects.erase(entry);
    } else if (!known.whole.is_undefined()) {
      stub = known.whole;
    }
  }
  if (stubs.complete || !stubs.objects.empty()) on_changes_(std::move(stubs));
}

void OnDemand::want(const std::map<store::ObjectKey, bool>& wanted) {
  store::ChangeSet released;
  for (const auto& [key, is_wanted] : wanted) {
    if (is_wanted) {
      wanted_.insert(key);
      fetch(key);
      continue;
    }
    wanted_.erase(key);
    if (const auto known = known_.find(key); known != known_.end()) {
      known->second.whole = {};
      released.objects.emplace(key, known->second.stub);
    }
  }
  if (!released.objects.empty()) on_changes_(std::move(released));
}

void OnDemand::fetch(const store::ObjectKey& key) {
  requests_.plan(key.to_string(), [this, key]() -> std::optional<WriteQueue::Write> {
    const auto known = known_.find(key);
    if (known == known_.end() || !wanted_.contains(key) ||
        agree_in("resourceVersion", known->second.stub, known->second.whole)) {
      return std::nullopt;
    }
    return {{{.verb = Verb::get, .resource = resource_, .object = key},
             [this, key](const auto& answer) { on_fetched(key, answer); },
             on_error_}};
  });
}

void OnDemand::on_fetched(const store::ObjectKey& key, const Result<std::string, ApiError>& answer) {
  // The watch tells of a deletion, and of an object that has taken the name.
  if (!answer && answer.error().code == kNotFound) return;
  if (!answer) return on_error_(answer.error());
  const auto object = reader_.parse(*answer);
  if (!object) return on_error_(ApiError::of({Verb::get, resource_, key}, object.error().message));
  const auto known = known_.find(key);
  if (known == known_.end() || !wanted_.contains(key) || !agree_in("uid", known->second.stub, *object))
    return;
  known->second.whole = *object;
  on_changes_({.objects = {{key, *object}}});
}

}  // namespace tactile::kube

#include "kube/on_demand.hpp"

#include <algorithm>

namespace tactile::kube {
namespace {

const WritePace kFetchPace{
    .interval = {}, .backoff = {std::chrono::milliseconds(200), std::chrono::seconds(10)}, .at_once = 16};

/// An object is often written just before the one that names it, as a Secret is before its Ingress.
constexpr std::size_t kMostRecent = 8;
constexpr auto kRecentFor = std::chrono::seconds(5);

bool agree_in(std::string_view field, const Value& a, const Value& b) {
  return a["metadata"][field] == b["metadata"][field];
}

}  // namespace

bool OnDemand::Known::is_current() const { return agree_in("resourceVersion", stub, whole); }

OnDemand::OnDemand(Client& client, Resource resource, Watcher::OnChanges on_changes,
                   Watcher::OnError on_error)
    : resource_(std::move(resource)),
      on_changes_(std::move(on_changes)),
      on_error_(std::move(on_error)),
      forget_recent_(client.loop()),
      requests_(client, kFetchPace) {}

void OnDemand::observe(store::ChangeSet changes) {
  if (changes.complete)
    std::erase_if(known_, [&](const auto& known) { return !changes.objects.contains(known.first); });
  for (auto next = changes.objects.begin(); next != changes.objects.end();) {
    const auto entry = next++;
    auto& [key, object] = *entry;
    if (object.is_undefined()) {
      known_.erase(key);
      continue;
    }
    Known& known = known_[key];
    // A fetch may be ahead of the watch, whose news would then be a step back.
    const bool is_news = !store::is_stub(object) && (known.whole.is_undefined() || known.is_current());
    known.stub = store::is_stub(object) ? object : stub_of(object);
    if (!wanted_.contains(key)) {
      if (!store::is_stub(object)) keep_briefly(key, object);
      object = known.stub;
    } else if (is_news) {
      known.whole = object;
    } else {
      fetch(key);
      if (!changes.complete) {
        changes.objects.erase(entry);
      } else {
        object = known.whole.is_undefined() ? known.stub : known.whole;
      }
    }
  }
  if (changes.complete || !changes.objects.empty()) on_changes_(std::move(changes));
}

void OnDemand::keep_briefly(const store::ObjectKey& key, const Value& object) {
  if (recent_.empty()) forget_recent_.start(kRecentFor, [this] { recent_.clear(); });
  if (recent_.size() == kMostRecent) recent_.pop_back();
  recent_.emplace_front(key, object);
}

bool OnDemand::recall(const store::ObjectKey& key) {
  const auto recent = std::ranges::find(recent_, key, &Recent::first);
  const auto known = known_.find(key);
  if (recent == recent_.end() || known == known_.end() || !known->second.whole.is_undefined() ||
      !agree_in("resourceVersion", known->second.stub, recent->second))
    return false;
  known->second.whole = recent->second;
  return true;
}

void OnDemand::want(const std::map<store::ObjectKey, bool>& wanted) {
  store::ChangeSet news;
  for (const auto& [key, is_wanted] : wanted) {
    if (is_wanted) {
      wanted_.insert(key);
      if (recall(key)) news.objects.emplace(key, known_.at(key).whole);
      fetch(key);
      continue;
    }
    wanted_.erase(key);
    if (const auto known = known_.find(key); known != known_.end()) {
      known->second.whole = {};
      news.objects.emplace(key, known->second.stub);
    }
  }
  if (!news.objects.empty()) on_changes_(std::move(news));
}

void OnDemand::fetch(const store::ObjectKey& key) {
  requests_.plan(key.to_string(), [this, key]() -> std::optional<WriteQueue::Write> {
    const auto known = known_.find(key);
    if (known == known_.end() || !wanted_.contains(key) || known->second.is_current()) {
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
  if (known == known_.end() || !wanted_.contains(key) || known->second.is_current() ||
      !agree_in("uid", known->second.stub, *object))
    return;
  known->second.whole = *object;
  on_changes_({.objects = {{key, *object}}});
}

}  // namespace tactile::kube

#include "kube/runtime/cache.hpp"

#include <mutex>

#include "core/log.hpp"

namespace tactile::kube {

Cache::Cache(Client& client, const Resource& resource, OnChange on_change, std::function<void()> on_listed)
    : on_change_(std::move(on_change)),
      on_listed_(std::move(on_listed)),
      watcher_(
          client, {.resource = resource}, [this](store::ChangeSet changes) { apply(std::move(changes)); },
          [](const ApiError& error) {
            if (error.code != kGone) log::warn("a watch failed; retrying", {{"error", error.message}});
          }) {}

void Cache::apply(store::ChangeSet changes) {
  std::vector<std::pair<Value, Value>> changed;
  {
    const std::unique_lock lock(mutex_);
    if (changes.complete) {
      for (const auto& [key, object] : objects_) changes.objects.try_emplace(key);
    }
    for (const auto& [key, object] : changes.objects) {
      Value before = std::exchange(objects_[key], object);
      if (object.is_undefined()) objects_.erase(key);
      if (before["metadata"]["resourceVersion"] != object["metadata"]["resourceVersion"]) {
        changed.emplace_back(std::move(before), object);
      }
    }
  }
  for (const auto& [before, after] : changed) on_change_(before, after);
  if (changes.complete && on_listed_) std::exchange(on_listed_, nullptr)();
}

Value Cache::get(const store::ObjectKey& key) const {
  const std::shared_lock lock(mutex_);
  const auto found = objects_.find(key);
  return found == objects_.end() ? Value() : found->second;
}

std::vector<Value> Cache::list(const std::string& ns) const {
  const std::shared_lock lock(mutex_);
  std::vector<Value> found;
  for (auto at = objects_.lower_bound({ns, ""}); at != objects_.end() && (ns.empty() || at->first.ns == ns);
       ++at) {
    found.push_back(at->second);
  }
  return found;
}

}  // namespace tactile::kube

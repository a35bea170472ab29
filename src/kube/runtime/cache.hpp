#pragma once

#include <functional>
#include <map>
#include <shared_mutex>
#include <vector>

#include "kube/watcher.hpp"

namespace tactile::kube {

/// All the objects of one resource, kept up by a watch. Any thread may read it.
class Cache {
 public:
  /// On the loop, after the cache has changed. `before` is undefined for a new object, `after` for one that
  /// is gone.
  using OnChange = std::function<void(const Value& before, const Value& after)>;

  Cache(Client& client, const Resource& resource, OnChange on_change, std::function<void()> on_listed);

  /// Undefined if there is none.
  [[nodiscard]] Value get(const store::ObjectKey& key) const;
  /// With an empty `ns`, of all namespaces.
  [[nodiscard]] std::vector<Value> list(const std::string& ns) const;

 private:
  void apply(store::ChangeSet changes);

  OnChange on_change_;
  std::function<void()> on_listed_;
  mutable std::shared_mutex mutex_;
  std::map<store::ObjectKey, Value> objects_;
  Watcher watcher_;
};

}  // namespace tactile::kube

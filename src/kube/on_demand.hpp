#pragma once

#include <map>
#include <set>

#include "kube/watcher.hpp"
#include "kube/write_queue.hpp"

namespace tactile::kube {

/// Stands between a watch of metadata and its reader: passes on the stubs of the objects that nobody wants,
/// and fetches the others, again at each new version. A wanted object's news comes once it has been fetched.
/// Loop thread only.
class OnDemand {
 public:
  OnDemand(Client& client, Resource resource, Watcher::OnChanges on_changes, Watcher::OnError on_error);

  /// From the watch.
  void observe(store::ChangeSet stubs);
  /// Whether each is wanted from now on. It needn't exist.
  void want(const std::map<store::ObjectKey, bool>& wanted);

 private:
  struct Known {
    Value stub;
    /// As last passed on, if it was whole.
    Value whole;
  };

  void fetch(const store::ObjectKey& key);
  void on_fetched(const store::ObjectKey& key, const Result<std::string, ApiError>& answer);

  Resource resource_;
  Watcher::OnChanges on_changes_;
  Watcher::OnError on_error_;
  std::map<store::ObjectKey, Known> known_;
  std::set<store::ObjectKey> wanted_;
  JsonReader reader_;
  WriteQueue requests_;
};

}  // namespace tactile::kube

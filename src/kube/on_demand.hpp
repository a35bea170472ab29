#pragma once

#include <map>
#include <set>

#include "kube/watcher.hpp"
#include "kube/write_queue.hpp"

namespace tactile::kube {

/// Stands between a watcher that lists stubs and its reader: passes on stubs for the objects that nobody
/// wants, and the others whole. It fetches those that the watch hasn't brought, and their news comes after
/// that. Loop thread only.
class OnDemand {
 public:
  OnDemand(Client& client, Resource resource, Watcher::OnChanges on_changes, Watcher::OnError on_error);

  /// From the watch.
  void observe(store::ChangeSet changes);
  /// Whether each is wanted from now on. It needn't exist.
  void want(const std::map<store::ObjectKey, bool>& wanted);

 private:
  struct Known {
    Value stub;
    /// As last passed on, if it was whole.
    Value whole;

    [[nodiscard]] bool is_current() const;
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

#pragma once

#include <deque>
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

  using Recent = std::pair<store::ObjectKey, Value>;

  void keep_briefly(const store::ObjectKey& key, const Value& object);
  /// Whether it has become whole from `recent_`.
  bool recall(const store::ObjectKey& key);
  /// Unless it is whole and current by then.
  void fetch(const store::ObjectKey& key);
  void on_fetched(const store::ObjectKey& key, const Result<std::string, ApiError>& answer);

  Resource resource_;
  Watcher::OnChanges on_changes_;
  Watcher::OnError on_error_;
  std::map<store::ObjectKey, Known> known_;
  std::set<store::ObjectKey> wanted_;
  /// What the watch has just brought and nobody wants yet, newest first.
  std::deque<Recent> recent_;
  net::Timer forget_recent_;
  JsonReader reader_;
  WriteQueue requests_;
};

}  // namespace tactile::kube

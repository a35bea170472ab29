#pragma once

#include <list>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>

#include "kube/watcher.hpp"

namespace tactile::kube {

/// A Watcher of some namespaces, for which a Role in each is enough. Loop thread only.
class NamespacesWatcher {
 public:
  /// With no `namespaces`, it watches them all. The first set of changes is complete, and holds every
  /// namespace.
  NamespacesWatcher(Client& client, WatchOptions options, std::span<const std::string> namespaces,
                    Watcher::OnChanges on_changes, const Watcher::OnError& on_error);

 private:
  void take(const std::string& ns, store::ChangeSet changes);

  Watcher::OnChanges on_changes_;
  /// The names of the objects, for each namespace that has been listed.
  std::map<std::string, std::set<std::string>> names_;
  /// Until all have been.
  std::optional<store::ChangeSet> first_ = store::ChangeSet{.complete = true};
  std::list<Watcher> watchers_;
};

}  // namespace tactile::kube

#include "kube/namespaces_watcher.hpp"

namespace tactile::kube {

NamespacesWatcher::NamespacesWatcher(Client& client, WatchOptions options,
                                     std::span<const std::string> namespaces, Watcher::OnChanges on_changes,
                                     const Watcher::OnError& on_error)
    : on_changes_(std::move(on_changes)) {
  if (namespaces.empty()) watchers_.emplace_back(client, options, on_changes_, on_error);
  for (const std::string& ns : std::set(namespaces.begin(), namespaces.end())) {
    options.ns = ns;
    watchers_.emplace_back(
        client, options, [this, ns](store::ChangeSet changes) { take(ns, std::move(changes)); }, on_error);
  }
}

void NamespacesWatcher::take(const std::string& ns, store::ChangeSet changes) {
  std::set<std::string>& names = names_[ns];
  // A listing is complete for its own namespace alone, so what it lacks is spelt out.
  if (std::exchange(changes.complete, false)) {
    for (const std::string& name : names) changes.objects.try_emplace({ns, name});
  }
  for (const auto& [key, object] : changes.objects) {
    if (object.is_undefined()) {
      names.erase(key.name);
    } else {
      names.insert(key.name);
    }
  }
  if (!first_) return on_changes_(std::move(changes));
  first_->merge(std::move(changes));
  if (names_.size() < watchers_.size()) return;
  std::erase_if(first_->objects, [](const auto& entry) { return entry.second.is_undefined(); });
  on_changes_(*std::exchange(first_, std::nullopt));
}

}  // namespace tactile::kube

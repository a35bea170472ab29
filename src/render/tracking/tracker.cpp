#include "render/tracking/tracker.hpp"

namespace tactile::render {

void Tracker::read(const CollectionPointer& collection, Aspect aspect) {
  if (reads_ == nullptr) throw UntrackedRead();
  followed(*collection);
  if (reads_->empty() || reads_->back().first != collection || reads_->back().second != aspect) {
    reads_->emplace_back(collection, aspect);
  }
}

void Tracker::written(Collection& collection) {
  changed(&collection);
  if (influence != nullptr && influence->on_read.insert(&collection).second) {
    influence->alive.emplace(&collection);
  }
}

void Tracker::ended(const void* node) {
  changed(node);
  if (influence != nullptr) influence->on_change.erase(node);
}

void Tracker::watch(Origin object, Influence watched) {
  for (const void* address : watched.on_change) on_change_[address].insert(object);
  for (const void* address : watched.on_read) on_read_[address].insert(object);
  Influence& all = watched_[object];
  all.on_change.merge(watched.on_change);
  all.on_read.merge(watched.on_read);
  all.alive.merge(watched.alive);
}

void Tracker::unwatch(Origin object) {
  const auto node = watched_.extract(object);
  if (!node) return;
  const auto forget = [&](Watchers& watchers, const std::set<const void*>& addresses) {
    for (const void* address : addresses) {
      const auto entry = watchers.find(address);
      entry->second.erase(object);
      if (entry->second.empty()) watchers.erase(entry);
    }
  };
  forget(on_change_, node.mapped().on_change);
  forget(on_read_, node.mapped().on_read);
}

void Tracker::disturb(const Watchers& watchers, const void* address) {
  if (watchers.empty()) return;
  if (const auto found = watchers.find(address); found != watchers.end()) {
    disturbed_.insert(found->second.begin(), found->second.end());
  }
}

}  // namespace tactile::render

#pragma once

#include <map>
#include <set>

#include "render/tracking/collection.hpp"
#include "store/change.hpp"

namespace tactile::render {

/// Which objects of an on-demand resource templates read.
class Readership {
 public:
  void add(const store::ObjectKey& key) {
    if (++selections_[key] == 1) flip(key, true);
  }
  void remove(const store::ObjectKey& key) {
    if (--selections_.at(key) > 0) return;
    selections_.erase(key);
    flip(key, false);
  }
  [[nodiscard]] bool is_read(const store::ObjectKey& key) const { return selections_.contains(key); }
  /// Whether each is read, for those of which that has changed since the last call.
  std::map<store::ObjectKey, bool> take_changes() { return std::exchange(changes_, {}); }

 private:
  void flip(const store::ObjectKey& key, bool read) {
    if (changes_.erase(key) == 0) changes_.emplace(key, read);
  }

  /// How many selections hold it.
  std::map<store::ObjectKey, int> selections_;
  std::map<store::ObjectKey, bool> changes_;
};

/// The objects of an on-demand resource under one prefix of the index key.
///
/// A stub that is there when it is made has an entry, and reading waits for it: to leave it out would be a
/// wrong answer. A stub that comes later has none until it is fetched, as if the news of it had come that
/// much later.
class OnDemandSelection final : public Collection {
 public:
  OnDemandSelection(Tracker& tracker, Readership& readership)
      : Collection(tracker), readership_(readership) {}
  ~OnDemandSelection() override {
    for (const store::ObjectKey& key : members_) readership_.remove(key);
  }

  void add_member(const store::ObjectKey& key) {
    if (members_.insert(key).second) readership_.add(key);
  }
  void remove_member(const store::ObjectKey& key) {
    awaited.erase(key);
    if (members_.erase(key) > 0) readership_.remove(key);
  }

  /// The members whose entries are stubs.
  std::set<store::ObjectKey> awaited;

 private:
  Readership& readership_;
  std::set<store::ObjectKey> members_;
};

}  // namespace tactile::render

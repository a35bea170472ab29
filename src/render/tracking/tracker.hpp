#pragma once

#include <boost/container/small_vector.hpp>
#include <map>
#include <set>
#include <unordered_map>
#include <vector>

#include "render/tracking/collection.hpp"

namespace tactile::render {

/// Thrown by a read that no fragment could depend on.
struct UntrackedRead {};

/// All that setting an object aside disturbed. A change to any of it could change the verdict.
struct Influence {
  /// Collections, loops and fragments, by address.
  std::set<const void*> on_change;
  /// The collections that are different without the object.
  std::set<const void*> on_read;
  /// Keeps the addresses of those collections theirs.
  std::set<CollectionPointer> alive;

  void depend_on(const CollectionPointer& collection) {
    on_change.insert(collection.get());
    alive.insert(collection);
  }
};

/// The one door through which reads and writes of collections are seen.
class Tracker {
 public:
  using Reads = boost::container::small_vector<std::pair<CollectionPointer, Aspect>, 4>;

  /// Sends reads to `reads` for as long as it lives. With null, a read throws UntrackedRead.
  class Recording {
   public:
    Recording(Tracker& tracker, Reads* reads) : slot_(tracker.reads_), outer_(std::exchange(slot_, reads)) {}
    Recording(const Recording&) = delete;
    ~Recording() { slot_ = outer_; }

   private:
    Reads*& slot_;
    Reads* outer_;
  };

  void read(const CollectionPointer& collection, Aspect aspect);
  /// A loop begins to follow `collection`.
  void followed(const Collection& collection) { disturb(on_read_, &collection); }
  void written(Collection& collection);
  /// A fragment ran again, or a loop's variables changed.
  void changed(const void* node) { disturb(on_change_, node); }
  /// A fragment or a loop is about to be destroyed, and another may get its address.
  void ended(const void* node);

  /// Reports `object` through `take_disturbed` once anything in `influence` is touched.
  void watch(Origin object, Influence influence);
  void unwatch(Origin object);
  void disturb(Origin object) { disturbed_.insert(object); }
  [[nodiscard]] const std::set<Origin>& disturbed() const { return disturbed_; }
  std::set<Origin> take_disturbed() { return std::exchange(disturbed_, {}); }

  /// While set, collects what the running work touches.
  Influence* influence = nullptr;

 private:
  using Watchers = std::unordered_map<const void*, std::set<Origin>>;
  void disturb(const Watchers& watchers, const void* address);

  Reads* reads_ = nullptr;
  std::map<Origin, Influence> watched_;
  Watchers on_change_;
  Watchers on_read_;
  std::set<Origin> disturbed_;
};

}  // namespace tactile::render

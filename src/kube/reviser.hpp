#pragma once

#include <functional>
#include <optional>

#include "kube/watcher.hpp"
#include "kube/write_queue.hpp"

namespace tactile::kube {

/// Follows one object, and writes it whenever `revise` would change it. A write holds only for the version
/// that it was made from, so several replicas may do this at once. Loop thread only.
class Reviser {
 public:
  /// Gets an undefined value while the object doesn't exist. Returns what it got to leave things alone.
  using Revise = std::function<Value(const Value& stored)>;

  Reviser(Client& client, Resource resource, store::ObjectKey key, Revise revise, Watcher::OnError on_error);

  /// Asks `revise` again, as after each change of the object.
  void review();
  WriteQueue& writes() { return writes_; }

 private:
  std::optional<WriteQueue::Write> plan();

  Resource resource_;
  store::ObjectKey key_;
  Revise revise_;
  Watcher::OnError on_error_;
  /// None until it is known.
  std::optional<Value> stored_;
  WriteQueue writes_;
  Watcher watcher_;
};

}  // namespace tactile::kube

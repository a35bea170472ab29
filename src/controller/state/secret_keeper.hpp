#pragma once

#include <optional>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "controller/state/kept_state.hpp"
#include "kube/watcher.hpp"
#include "kube/write_queue.hpp"

namespace tactile::controller {

/// Keeps the state in a Secret. Whichever replica creates it decides the fallback
/// certificate for all; after that, the leader alone writes.
class SecretKeeper : public Component {
 public:
  SecretKeeper(Context& context, kube::Client& client, store::ObjectKey key);

 private:
  void observe(const store::ChangeSet& changes);
  void save();
  void write(kube::Verb verb, const StateFiles& files);

  store::ObjectKey key_;
  StateFiles stored_;
  std::optional<StateLoadedEvent> state_;
  /// The active configuration, once this replica has seen a pod serve it.
  std::optional<config::Source> served_;
  std::shared_ptr<const Tenure> tenure_;
  kube::WriteQueue writes_;
  kube::Watcher watcher_;
};

}  // namespace tactile::controller

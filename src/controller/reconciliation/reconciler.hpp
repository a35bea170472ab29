#pragma once

#include <optional>

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// Triggers a cycle as soon as there is a change and no other cycle runs. Meanwhile, and until the
/// indexes are synchronized, changes merge by key. It has no timer: the rollout paces reloads.
class Reconciler : public Component {
 public:
  /// Must exist before the watchers start.
  explicit Reconciler(Context& context);

 private:
  void gather(const Event<ResourceIndexUpdatedEvent>& event);
  void make_due(const events::AnyEvent& cause);
  void finish(CorrelationId cycle);
  void trigger();

  bool synchronized_ = false;
  ReconciliationTriggeredEvent next_;
  /// The cause of the next cycle, if one is due.
  std::optional<CorrelationId> due_;
  std::optional<CorrelationId> running_;
};

}  // namespace tactile::controller

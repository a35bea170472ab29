#include "controller/reconciliation/reconciler.hpp"

#include <utility>

namespace tactile::controller {

Reconciler::Reconciler(Context& context) : Component(context) {
  on(&Reconciler::gather);
  on<HTTPResourceUpdatedEvent>([this](const auto& event) {
    next_.urls.emplace_back(event.data.request, event.data.answer);
    make_due(event);
  });
  on<IndexSynchronizedEvent>([this](const auto& event) {
    synchronized_ = true;
    make_due(event);
  });
  on<ReconciliationCompletedEvent>([this](const auto& event) { finish(event.correlation); });
  on<ReconciliationFailedEvent>([this](const auto& event) { finish(event.correlation); });
}

void Reconciler::gather(const Event<ResourceIndexUpdatedEvent>& event) {
  next_.changes[event.data.resource].merge(event.data.changes);
  if (synchronized_) make_due(event);
}

void Reconciler::make_due(const events::AnyEvent& cause) {
  if (due_) return;
  due_ = cause.correlation;
  next_.since = cause.published;
  trigger();
}

void Reconciler::finish(CorrelationId cycle) {
  if (running_ != cycle) return;
  running_.reset();
  trigger();
}

void Reconciler::trigger() {
  if (running_ || !due_) return;
  running_ = std::exchange(due_, std::nullopt);
  bus().publish(std::exchange(next_, {}), *running_);
}

}  // namespace tactile::controller

#include "events/bus.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

namespace tactile::events {

struct Bus::Subscriber {
  Scheduler& scheduler;
  Scope scope;
  std::size_t capacity;
  std::function<void(const AnyEvent&)> handler;
  std::atomic<std::size_t> queued = 0;
};

struct Bus::Shared {
  std::mutex mutex;
  bool started = false;
  std::vector<SharedEvent> early;
  std::map<std::type_index, std::vector<std::weak_ptr<Subscriber>>> subscribers;
  std::atomic<CorrelationId> last_correlation = 0;
  std::atomic<Scope> last_scope = kEverywhere;
  std::atomic<std::uint64_t> dropped = 0;
};

Bus::Bus() : shared_(std::make_shared<Shared>()) {}

Bus Bus::scoped() const {
  Bus copy = *this;
  copy.scope_ = ++shared_->last_scope;
  return copy;
}

void Bus::drain() const { const std::lock_guard lock(shared_->mutex); }

CorrelationId Bus::new_correlation() { return ++shared_->last_correlation; }

std::uint64_t Bus::dropped() const { return shared_->dropped; }

void Bus::start() {
  const std::lock_guard lock(shared_->mutex);
  shared_->started = true;
  for (const SharedEvent& event : std::exchange(shared_->early, {})) deliver(event);
}

Bus::Subscription Bus::add(std::type_index type, Scheduler& scheduler, std::size_t capacity,
                           std::function<void(const AnyEvent&)> handler) {
  Subscription subscriber(new Subscriber{scheduler, scope_, capacity, std::move(handler)});
  const std::lock_guard lock(shared_->mutex);
  auto& list = shared_->subscribers[type];
  std::erase_if(list, [](const auto& weak) { return weak.expired(); });
  list.push_back(subscriber);
  return subscriber;
}

void Bus::route(const std::shared_ptr<AnyEvent>& event) {
  event->scope = scope_;
  // Posting under the lock gives every scheduler the same order.
  const std::lock_guard lock(shared_->mutex);
  if (shared_->started) return deliver(event);
  shared_->early.push_back(event);
}

void Bus::deliver(const SharedEvent& event) {
  const AnyEvent& any = *event;
  for (const std::type_index type : {std::type_index(typeid(any)), std::type_index(typeid(AnyEvent))}) {
    for (const auto& weak : shared_->subscribers[type]) {
      const Subscription subscriber = weak.lock();
      if (!subscriber) continue;
      if (subscriber->scope != any.scope && subscriber->scope != kEverywhere && any.scope != kEverywhere)
        continue;
      if (subscriber->queued >= subscriber->capacity) {
        ++shared_->dropped;
        continue;
      }
      ++subscriber->queued;
      subscriber->scheduler.post([weak, event] {
        if (const Subscription alive = weak.lock()) {
          --alive->queued;
          alive->handler(*event);
        }
      });
    }
  }
}

}  // namespace tactile::events

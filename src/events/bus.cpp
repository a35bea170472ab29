#include "events/bus.hpp"

namespace tactile::events {

struct Bus::Subscriber {
  Scheduler& scheduler;
  std::size_t capacity;
  std::function<void(const AnyEvent&)> handler;
  std::atomic<std::size_t> queued = 0;
};

void Bus::start() {
  const std::lock_guard lock(mutex_);
  started_ = true;
  for (const SharedEvent& event : std::exchange(early_, {})) deliver(event);
}

Bus::Subscription Bus::add(std::type_index type, Scheduler& scheduler, std::size_t capacity,
                           std::function<void(const AnyEvent&)> handler) {
  Subscription subscriber(new Subscriber{scheduler, capacity, std::move(handler)});
  const std::lock_guard lock(mutex_);
  auto& list = subscribers_[type];
  std::erase_if(list, [](const auto& weak) { return weak.expired(); });
  list.push_back(subscriber);
  return subscriber;
}

void Bus::route(const SharedEvent& event) {
  // Posting under the lock gives every scheduler the same order.
  const std::lock_guard lock(mutex_);
  if (started_) return deliver(event);
  early_.push_back(event);
}

void Bus::deliver(const SharedEvent& event) {
  const AnyEvent& any = *event;
  for (const std::type_index type : {std::type_index(typeid(any)), std::type_index(typeid(AnyEvent))}) {
    for (const auto& weak : subscribers_[type]) {
      const Subscription subscriber = weak.lock();
      if (!subscriber) continue;
      if (subscriber->queued >= subscriber->capacity) {
        ++dropped_;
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

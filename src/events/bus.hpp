#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <typeindex>
#include <utility>

namespace tactile::events {

using Clock = std::chrono::steady_clock;

/// Shared by an event and all that follow from it.
using CorrelationId = std::uint64_t;

/// Keeps apart several instances of one group of components.
using Scope = std::uint32_t;
inline constexpr Scope kEverywhere = 0;

/// What every event has. Events never change, so all subscribers share one copy.
struct AnyEvent {
  AnyEvent(std::string_view type_name, CorrelationId id) : name(type_name), correlation(id) {}
  virtual ~AnyEvent() = default;

  std::string_view name;
  CorrelationId correlation;
  /// That of its publisher.
  Scope scope = kEverywhere;
  Clock::time_point published = Clock::now();
};

/// Any struct with a `kName` can be published.
template <typename T>
concept Payload = std::convertible_to<decltype(T::kName), std::string_view>;

template <Payload T>
struct Event final : AnyEvent {
  Event(T payload, CorrelationId id) : AnyEvent(T::kName, id), data(std::move(payload)) {}
  T data;
};

/// Where a subscriber's handlers run: one at a time, in the order posted. Posting is safe from any
/// thread, and never runs the task itself.
class Scheduler {
 public:
  virtual ~Scheduler() = default;
  virtual void post(std::function<void()> task) = 0;
  virtual void post_after(Clock::duration delay, std::function<void()> task) = 0;
};

/// Carries events between threads. Safe from any thread. Each scheduler gets its events in the
/// order in which they were published, whatever their types. Copies are the same bus.
class Bus {
 public:
  Bus();
  /// The same bus in a new scope, whose subscribers hear nothing from other such scopes.
  /// Those outside any scope hear, and are heard by, all.
  [[nodiscard]] Bus scoped() const;
  [[nodiscard]] Scope scope() const { return scope_; }
  /// Returns once no other thread can still post to a scheduler whose subscriptions have been dropped.
  void drain() const;

  struct Subscriber;
  /// Dropping it ends the deliveries, those already queued too. Drop it on its scheduler's thread,
  /// or once that has stopped.
  using Subscription = std::shared_ptr<Subscriber>;

  /// Delivers what was published so far to those who have subscribed by now, and opens the bus.
  void start();

  CorrelationId new_correlation();

  template <Payload T>
  void publish(T payload, CorrelationId correlation) {
    route(std::make_shared<Event<T>>(std::move(payload), correlation));
  }
  /// For an event that no other caused.
  template <Payload T>
  void publish(T payload) {
    publish(std::move(payload), new_correlation());
  }

  /// Never loses an event, however slow the handler.
  template <Payload T>
  [[nodiscard]] Subscription subscribe(Scheduler& scheduler, std::function<void(const Event<T>&)> handler) {
    return add(typeid(Event<T>), scheduler, kUnbounded,
               [handler = std::move(handler)](const AnyEvent& event) {
                 handler(static_cast<const Event<T>&>(event));
               });
  }

  /// Sees events of every type, but drops those that arrive while `capacity` others wait for it.
  [[nodiscard]] Subscription observe(Scheduler& scheduler, std::size_t capacity,
                                     std::function<void(const AnyEvent&)> handler) {
    return add(typeid(AnyEvent), scheduler, capacity, std::move(handler));
  }

  /// How many events observers have missed.
  [[nodiscard]] std::uint64_t dropped() const;

 private:
  using SharedEvent = std::shared_ptr<const AnyEvent>;
  static constexpr std::size_t kUnbounded = SIZE_MAX;

  Subscription add(std::type_index type, Scheduler& scheduler, std::size_t capacity,
                   std::function<void(const AnyEvent&)> handler);
  void route(const std::shared_ptr<AnyEvent>& event);
  void deliver(const SharedEvent& event);

  struct Shared;
  std::shared_ptr<Shared> shared_;
  Scope scope_ = kEverywhere;
};

}  // namespace tactile::events

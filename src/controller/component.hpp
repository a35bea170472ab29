#pragma once

#include <vector>

#include "events/bus.hpp"
#include "net/event_loop.hpp"

namespace tactile::controller {

using events::CorrelationId;
using events::Event;
using events::Scope;

/// The bus as seen from one loop. It must outlive the components that use it.
class Context : public events::Scheduler {
 public:
  Context(events::Bus bus, net::EventLoop& loop) : bus_(std::move(bus)), loop_(loop) {}
  Context(const Context&) = delete;
  ~Context() override { bus_.drain(); }

  events::Bus& bus() { return bus_; }
  net::EventLoop& loop() { return loop_; }
  void post(net::Task task) override { loop_.post(std::move(task)); }
  void post_after(net::Clock::duration delay, net::Task task) override {
    loop_.post_after(delay, std::move(task));
  }

 private:
  events::Bus bus_;
  net::EventLoop& loop_;
};

/// An adapter between the bus and a module that knows no events. Its handlers run on its context's
/// loop. Destroy it there, or once that has stopped.
class Component {
 public:
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;

 protected:
  explicit Component(Context& context) : context_(context) {}
  ~Component() = default;

  template <typename T>
  void on(std::function<void(const Event<T>&)> handler) {
    subscriptions_.push_back(bus().subscribe<T>(context_, std::move(handler)));
  }
  template <typename Self, typename T>
  void on(void (Self::*handler)(const Event<T>&)) {
    on<T>([self = static_cast<Self*>(this), handler](const Event<T>& event) { (self->*handler)(event); });
  }

  Context& context() { return context_; }
  events::Bus& bus() { return context_.bus(); }

 private:
  Context& context_;
  std::vector<events::Bus::Subscription> subscriptions_;
};

}  // namespace tactile::controller

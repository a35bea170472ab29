#pragma once

#include <gmock/gmock.h>

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

inline Value object(std::string_view name, Value status = {}) {
  return Value::map({{"kind", "Pod"},
                     {"apiVersion", "v1"},
                     {"metadata", Value::map({{"namespace", "n"}, {"name", name}, {"uid", "u"}})},
                     {"status", std::move(status)}});
}

struct OnBus : testing::Test {
  OnBus() {
    config->watched_resources["pods"] = {"v1", "pods"};
    config->watched_resources["teams"] = {"example.test/v1", "teams"};
    bus.start();
  }

  template <typename T>
  void record(std::vector<Event<T>>& seen) {
    recorders.push_back(bus.subscribe<T>(context, [&seen](const auto& event) { seen.push_back(event); }));
  }

  /// Returns once the event, and those that its handlers publish, have been handled.
  template <typename T>
  void publish(T event, CorrelationId id = 1) {
    bus.publish(std::move(event), id);
    loop.post([this] { loop.post([this] { loop.stop(); }); });
    loop.run();
  }

  void watched(const Value& pod, CorrelationId id = 1) {
    publish(ResourceIndexUpdatedEvent{"pods", {.objects = {{store::ObjectKey::of(pod), pod}}}}, id);
  }

  events::Bus bus;
  net::EventLoop loop;
  Context context{bus, loop};
  std::shared_ptr<config::Config> config = std::make_shared<config::Config>();
  std::vector<events::Bus::Subscription> recorders;
};

}  // namespace tactile::controller

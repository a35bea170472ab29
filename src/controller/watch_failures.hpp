#pragma once

#include "controller/events/resources.hpp"
#include "events/bus.hpp"
#include "kube/watcher.hpp"

namespace tactile::controller {

/// `name` says what is watched. The result must not outlive `bus`.
inline kube::Watcher::OnError report_watch_failures(events::Bus& bus, std::string name) {
  return [&bus, name = std::move(name)](const kube::ApiError& error) {
    bus.publish(ResourceWatchFailedEvent{name, error.message, error.needs_fresh_list});
  };
}

}  // namespace tactile::controller

#include "controller/configuration/change_handler.hpp"

#include <malloc.h>

namespace tactile::controller {

ConfigChangeHandler::ConfigChangeHandler(Generation::Surroundings surroundings)
    : Component(surroundings.main), surroundings_(std::move(surroundings)) {
  on<StateLoadedEvent>([this](const auto& event) { state_ = event.data; });
  on(&ConfigChangeHandler::start);
  on(&ConfigChangeHandler::fall_back);
  on(&ConfigChangeHandler::ship);
  on<ReconciliationFailedEvent>([this](const auto& event) { report(event, event.data.error); });
  on<HTTPResourceRejectedEvent>([this](const auto& event) { report(event, event.data.error); });
  on<IndexSyncOverdueEvent>([this](const auto& event) {
    report(event, {fmt::format("watchedResources.{}: {}", event.data.resource, event.data.error)});
  });
}

ConfigChangeHandler::~ConfigChangeHandler() {
  for (Slot* slot : {&candidate_, &restored_, &active_}) retire(*slot);
}

void ConfigChangeHandler::start(const Event<ConfigValidatedEvent>& event) {
  const auto& [revision, config] = event.data;
  if (revision->restored && active_.generation) return;
  auto generation = Generation::start(surroundings_, config, state_.fallback_certificate);
  if (!generation) return bus().publish(ConfigInvalidEvent{revision, generation.error()}, event.correlation);
  Slot& slot = revision->restored ? restored_ : candidate_;
  retire(slot);
  slot = {revision, config, *std::move(generation)};
  if (!std::exchange(started_, true)) bus().publish(ControllerStartedEvent{}, event.correlation);
}

void ConfigChangeHandler::fall_back(const Event<ConfigInvalidEvent>& event) {
  const Revision& bad = *event.data.revision;
  if (active_.generation) return;
  const auto last_valid = std::exchange(state_.last_valid, std::nullopt);
  if (last_valid && last_valid->name == bad.source.name && *last_valid != bad.source) {
    const Revision restored{*last_valid, bad.object, /*restored=*/true};
    return bus().publish(ConfigResourceChangedEvent{std::make_shared<const Revision>(restored)},
                         event.correlation);
  }
  // An object can be mended while we wait. A file is read only once.
  if (bad.object.is_undefined() && !candidate_.generation && !restored_.generation) {
    const Error error{"the configuration is invalid, and there is no earlier one to serve",
                      {bad.source.name}};
    bus().publish(ControllerShutdownEvent{"invalid configuration", {error}}, event.correlation);
  }
}

/// A generation that fails before it serves keeps trying, since an object may be what has to change.
void ConfigChangeHandler::report(const events::AnyEvent& cause, const Error& error) {
  for (Slot* slot : {&candidate_, &restored_}) {
    if (slot->holds(cause.scope) && std::exchange(slot->error, error) != error) {
      bus().publish(ConfigInvalidEvent{slot->revision, {error}}, cause.correlation);
    }
  }
}

void ConfigChangeHandler::ship(const Event<ShipmentReadyEvent>& event) {
  const bool takes_over = candidate_.holds(event.scope) || restored_.holds(event.scope);
  if (takes_over) {
    Slot next = std::exchange(candidate_.holds(event.scope) ? candidate_ : restored_, {});
    retire(restored_);
    retire(active_);
    active_ = std::move(next);
    active_.generation->bus().publish(ConfigActivatedEvent{active_.revision, active_.config},
                                      event.correlation);
  }
  if (!active_.holds(event.scope)) return;
  active_.generation->bus().publish(DeploymentStartedEvent{event.data.shipment, takes_over},
                                    event.correlation);
}

void ConfigChangeHandler::retire(Slot& slot) {
  std::erase_if(retiring_, [](const auto& task) {
    return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  std::unique_ptr<Generation> generation = std::exchange(slot, {}).generation;
  if (generation) generation->detach();
  if (!generation && &slot != &active_) return;
  retiring_.push_back(std::async(std::launch::async, [old = std::move(generation)]() mutable {
    old.reset();
    // The successor's listings and first render have left much memory free too.
    ::malloc_trim(0);
  }));
}

}  // namespace tactile::controller

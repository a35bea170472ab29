#include "controller/configuration/change_handler.hpp"

#include <mimalloc.h>

namespace tactile::controller {
namespace {

/// A little after a list counts as overdue, which says more.
constexpr auto kStuckAfter = std::chrono::seconds(32);
/// Changes that each need a check may never stop coming, but then the active generation lags by a check too.
constexpr auto kLongestCatchUp = std::chrono::seconds(5);

}  // namespace

ConfigChangeHandler::ConfigChangeHandler(Generation::Surroundings surroundings)
    : Component(surroundings.main),
      surroundings_(std::move(surroundings)),
      stuck_(context().loop()),
      takeover_(context().loop()) {
  on<StateLoadedEvent>([this](const auto& event) {
    state_ = event.data;
    previous_ = state_.last_valid;
  });
  on(&ConfigChangeHandler::start);
  on(&ConfigChangeHandler::fall_back);
  on(&ConfigChangeHandler::ship);
  on(&ConfigChangeHandler::roll_back);
  on<ReconciliationFailedEvent>([this](const auto& event) { report(event, event.data.error); });
  on<HTTPResourceRejectedEvent>([this](const auto& event) { report(event, event.data.error); });
  on<IndexSyncOverdueEvent>([this](const auto& event) {
    report(event, {fmt::format("watchedResources.{}: {}", event.data.resource, event.data.error)});
  });
  on<HTTPResourceUpdatedEvent>([this](const auto& event) {
    const auto& [request, answer] = event.data;
    if (candidate_.holds(event.scope) && !answer.error.empty())
      candidate_.obstacle = fmt::format("cannot fetch {}: {}", request.shown(), answer.error);
  });
  on<ResourceWatchFailedEvent>([this](const auto& event) {
    if (candidate_.holds(event.scope)) candidate_.obstacle = event.data.error;
  });
  on<DeploymentCompletedEvent>([this](const auto& event) {
    if (!active_.holds(event.data.generation)) return;
    if (event.data.complete) active_.generation->release_free_memory();
    if (event.data.reached > 0) note_served();
  });
  on<WriteAuthorityChangedEvent>([this](const auto& event) {
    if (event.data.tenure && active_.holds(event.data.generation)) note_served();
  });
}

ConfigChangeHandler::~ConfigChangeHandler() {
  for (Slot* slot : {&candidate_, &restored_, &active_}) retire(*slot);
}

void ConfigChangeHandler::start(const Event<ConfigValidatedEvent>& event) {
  const auto& [revision, config] = event.data;
  if (revision->restored && active_.generation && active_.standing != Slot::Standing::refused) return;
  UrlMemory urls = active_.generation ? active_.generation->urls() : UrlMemory();
  if (active_.generation && active_.config->allowed_origins != config->allowed_origins)
    urls.forget_restricted();
  auto generation = Generation::start(surroundings_, config, state_.fallback_certificate, std::move(urls));
  if (!generation) return bus().publish(ConfigInvalidEvent{revision, generation.error()}, event.correlation);
  Slot& slot = revision->restored ? restored_ : candidate_;
  retire(slot);
  slot = {revision, config, *std::move(generation)};
  if (!revision->restored) stuck_.start(kStuckAfter, [this] { report_if_stuck(); });
  if (!std::exchange(started_, true)) bus().publish(ControllerStartedEvent{}, event.correlation);
}

void ConfigChangeHandler::fall_back(const Event<ConfigInvalidEvent>& event) {
  const Revision& bad = *event.data.revision;
  if (active_.generation) return;
  const auto last_valid = std::exchange(state_.last_valid, std::nullopt);
  if (last_valid && last_valid->name == bad.source.name && *last_valid != bad.source) {
    return restore(*last_valid, bad.object, event.correlation);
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

void ConfigChangeHandler::report_if_stuck() {
  if (!candidate_.generation || !candidate_.error.message.empty() || candidate_.obstacle.empty()) return;
  bus().publish(ConfigInvalidEvent{candidate_.revision, {{"it is still waiting: " + candidate_.obstacle}}});
}

void ConfigChangeHandler::restore(const config::Source& source, const Value& object, CorrelationId cause) {
  bus().publish(ConfigResourceChangedEvent{std::make_shared<const Revision>(
                    Revision{source, object, /*restored=*/true})},
                cause);
}

void ConfigChangeHandler::ship(const Event<ShipmentReadyEvent>& event) {
  if (active_.holds(event.scope)) {
    return active_.generation->bus().publish(DeploymentStartedEvent{event.data.shipment}, event.correlation);
  }
  Slot& slot = candidate_.holds(event.scope) ? candidate_ : restored_;
  if (!slot.holds(event.scope)) return;
  Shipment shipment = *event.data.shipment;
  slot.cycle = event.correlation;
  const bool first = !slot.gathered;
  if (!first) {
    if (shipment.files) merge(*slot.gathered->files, *std::move(shipment.files));
    shipment.files = std::move(slot.gathered->files);
    shipment.effects.merge(slot.gathered->effects);
  }
  slot.gathered = std::move(shipment);
  // Its first text is as old as its check, and would take back what the active one has shipped since.
  if (slot.gathered->settled || !active_.generation) return take_over(slot);
  if (first) {
    takeover_.start(kLongestCatchUp, [this, &slot] {
      if (slot.gathered) take_over(slot);
    });
  }
}

void ConfigChangeHandler::take_over(Slot& slot) {
  Slot next = std::exchange(slot, {});
  if (active_.generation && active_.standing != Slot::Standing::refused) previous_ = active_.revision->source;
  retire(restored_);
  retire(active_);
  active_ = std::move(next);
  events::Bus& scope = active_.generation->bus();
  scope.publish(ConfigActivatedEvent{active_.revision, active_.config}, active_.cycle);
  scope.publish(
      DeploymentStartedEvent{std::make_shared<const Shipment>(*std::exchange(active_.gathered, std::nullopt)),
                             true},
      active_.cycle);
}

void ConfigChangeHandler::note_served() {
  if (active_.standing != Slot::Standing::untried) return;
  active_.standing = Slot::Standing::served;
  bus().publish(ConfigServedEvent{active_.revision});
}

/// `haproxy -c` binds no port, for one. Without this, the pods would get no change until the configuration is
/// mended.
void ConfigChangeHandler::roll_back(const Event<DeploymentRefusedEvent>& event) {
  if (!active_.holds(event.scope) || active_.standing != Slot::Standing::untried) return;
  const Revision& bad = *active_.revision;
  bus().publish(ConfigInvalidEvent{active_.revision, {event.data.error}}, event.correlation);
  if (bad.restored || !previous_ || previous_->name != bad.source.name || *previous_ == bad.source) return;
  active_.standing = Slot::Standing::refused;
  restore(*previous_, bad.object, event.correlation);
}

void ConfigChangeHandler::retire(Slot& slot) {
  std::erase_if(retiring_, [](const auto& task) {
    return task.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  std::unique_ptr<Generation> generation = std::exchange(slot, {}).generation;
  if (!generation) return;
  generation->detach();
  retiring_.push_back(std::async(std::launch::async, [old = std::move(generation)]() mutable {
    old.reset();
    ::mi_collect(true);
  }));
}

}  // namespace tactile::controller

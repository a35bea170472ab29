#pragma once

#include <future>
#include <list>
#include <optional>

#include "controller/generation.hpp"

namespace tactile::controller {

/// Starts a generation for each valid configuration, and lets it take over once it has text that may ship.
/// It falls back on the last valid one if there is nothing else to serve, or if the pods refuse the new one.
class ConfigChangeHandler : public Component {
 public:
  explicit ConfigChangeHandler(Generation::Surroundings surroundings);
  ~ConfigChangeHandler();

 private:
  struct Slot {
    SharedRevision revision;
    SharedConfig config;
    std::unique_ptr<Generation> generation;
    /// The last error reported for it.
    Error error;
    /// What it last had to wait for.
    std::string obstacle;
    /// All that it has shipped, until it takes over.
    std::optional<Shipment> gathered;
    CorrelationId cycle = 0;
    /// Whether a pod has served its text, or has refused it first.
    enum class Standing : std::uint8_t { untried, served, refused } standing = Standing::untried;

    [[nodiscard]] bool holds(Scope scope) const { return generation && generation->bus().scope() == scope; }
  };

  void start(const Event<ConfigValidatedEvent>& event);
  void fall_back(const Event<ConfigInvalidEvent>& event);
  void ship(const Event<ShipmentReadyEvent>& event);
  void restore(const config::Source& source, const Value& object, CorrelationId cause);
  void take_over(Slot& slot);
  void note_served();
  void roll_back(const Event<DeploymentRefusedEvent>& event);
  void report_if_stuck();
  void report(const events::AnyEvent& cause, const Error& error);
  void retire(Slot& slot);

  Generation::Surroundings surroundings_;
  StateLoadedEvent state_;
  bool started_ = false;
  Slot active_;
  Slot candidate_;
  /// Of the last valid configuration, until it or the candidate becomes active.
  Slot restored_;
  /// Of the generation before the active one.
  std::optional<config::Source> previous_;
  net::Timer stuck_;
  net::Timer takeover_;
  /// Generations that are being destroyed, which takes too long for the main loop.
  std::list<std::future<void>> retiring_;
};

}  // namespace tactile::controller

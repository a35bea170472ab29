#pragma once

#include <future>
#include <list>
#include <optional>

#include "controller/generation.hpp"

namespace tactile::controller {

/// Starts a generation for each valid configuration, and lets it take over once it has text that may ship.
/// With nothing to serve and a bad configuration, it falls back on the last valid one.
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

    [[nodiscard]] bool holds(Scope scope) const { return generation && generation->bus().scope() == scope; }
  };

  void start(const Event<ConfigValidatedEvent>& event);
  void fall_back(const Event<ConfigInvalidEvent>& event);
  void ship(const Event<ShipmentReadyEvent>& event);
  void report(const events::AnyEvent& cause, const Error& error);
  void retire(Slot& slot);

  Generation::Surroundings surroundings_;
  StateLoadedEvent state_;
  bool started_ = false;
  Slot active_;
  Slot candidate_;
  /// Of the last valid configuration, until it or the candidate becomes active.
  Slot restored_;
  /// Generations that are being destroyed, which takes too long for the main loop.
  std::list<std::future<void>> retiring_;
};

}  // namespace tactile::controller

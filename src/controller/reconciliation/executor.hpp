#pragma once

#include <optional>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "pipeline/pipeline.hpp"

namespace tactile::controller {

/// Opens and closes each cycle, and publishes what the rollout wants next: a deployment or a check.
/// On the pipeline's thread.
class Executor : public Component {
 public:
  /// Must be made before the Renderer, to hear of a cycle first.
  Executor(Context& context, pipeline::Pipeline& pipeline);

 private:
  void complete(const Event<ValidationCompletedEvent>& event);
  void give_up(Phase phase, const Error& error, CorrelationId cycle);
  void advance();

  pipeline::Pipeline& pipeline_;
  net::Timer wake_;
  CorrelationId latest_cycle_ = 0;
  /// Set until the cycle's text has been parsed.
  std::optional<net::Clock::time_point> started_;
  /// When the latest cycle's changes arrived, and the oldest ones that have yet to ship.
  net::Clock::time_point latest_since_;
  std::optional<net::Clock::time_point> held_since_;
  /// The last shipment left text behind.
  bool owes_settled_ = false;
};

}  // namespace tactile::controller

#pragma once

#include "controller/component.hpp"
#include "controller/operations/cycle_history.hpp"

namespace tactile::controller {

/// Turns events into the log: a line for each cycle that reaches the pods, and one for each thing that goes
/// wrong.
class EventCommentator : public Component {
 public:
  /// With `trace`, it also logs the name of every event.
  EventCommentator(Context& context, bool trace);

  static void report(const Cycle& cycle);
  static void report(const InstanceDeployedEvent& caught_up);

 private:
  void follow_configuration();
  void follow_inputs();
  void follow_fleet();

  events::Bus::Subscription tracer_;
};

}  // namespace tactile::controller

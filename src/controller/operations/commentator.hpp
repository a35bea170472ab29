#pragma once

#include <deque>
#include <string>

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// Turns events into the log: a line for each deployment, with its cause, and one for each failure.
class EventCommentator : public Component {
 public:
  /// With `trace`, it also logs the name of every event.
  EventCommentator(Context& context, bool trace);

 private:
  struct Cycle {
    CorrelationId id;
    Value cause;
    events::Clock::time_point since;
    Value render_milliseconds;
  };

  void follow_start_up();
  void follow_cycles();
  void report_deployment(const Event<InstanceDeployedEvent>& event);
  Cycle* find(CorrelationId id);

  /// The latest ones, newest first.
  std::deque<Cycle> cycles_;
  events::Bus::Subscription tracer_;
};

}  // namespace tactile::controller

#pragma once

#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// What the events of one correlation id say.
struct Cycle {
  using Duration = events::Clock::duration;
  /// `unsent` too if a later cycle overtook it, since an agent applies what has queued up as one.
  enum class Outcome : std::uint8_t { unsent, runtime, started, reloaded };

  CorrelationId id = 0;
  /// "ingresses shop/web", or "3 ingresses, 2 services".
  std::string cause;
  /// When its oldest change arrived.
  events::Clock::time_point since;
  /// When its present stage began.
  events::Clock::time_point mark;
  /// The time in each stage that it has been through.
  std::optional<Duration> render, parse, check, deploy, total;

  /// The most that any pod had to do.
  Outcome outcome = Outcome::unsent;
  std::string reload_reason;
  std::uint64_t commands = 0;
  std::uint64_t old_workers = 0;
  std::size_t reached = 0;
  std::size_t pods = 0;
  /// Its files are on their way to the pods.
  bool deploying = false;

  void add(const agent::Ack& ack);
};

/// A ring buffer of the latest cycles.
class CycleHistory : public Component {
 public:
  struct Handlers {
    /// The pods serve its text, or are overdue.
    std::function<void(const Cycle&)> on_deployed;
    /// An answer outside any deployment: of a pod that is new, was behind, or has repaired itself.
    std::function<void(const InstanceDeployedEvent&)> on_caught_up;
  };

  CycleHistory(Context& context, Handlers handlers);

  /// Newest first.
  [[nodiscard]] const std::deque<Cycle>& cycles() const { return cycles_; }

 private:
  /// Calls `step` with the event's cycle, if that is still known.
  template <typename T>
  void follow(std::function<void(Cycle&, const Event<T>&)> step);
  void begin(const Event<ReconciliationTriggeredEvent>& event);
  void acknowledge(const Event<InstanceDeployedEvent>& event);
  void complete(const Event<DeploymentCompletedEvent>& event);
  Cycle* find(CorrelationId id);

  Handlers handlers_;
  std::deque<Cycle> cycles_;
};

/// To the microsecond; undefined for none.
Value in_milliseconds(std::optional<Cycle::Duration> duration);

}  // namespace tactile::controller

#pragma once

#include <chrono>
#include <map>
#include <set>
#include <utility>

#include "core/result.hpp"
#include "haproxy/planner.hpp"
#include "haproxy/running.hpp"
#include "haproxy/runtime.hpp"

namespace tactile::agent {

using Clock = std::chrono::steady_clock;

/// An HAProxy worker whose state is known, and the removal of its leftovers.
/// After an error its state is no longer known, so drop it.
class Worker {
 public:
  Worker(haproxy::Runtime runtime, haproxy::Running running, std::chrono::milliseconds grace_period);

  [[nodiscard]] const haproxy::Runtime& runtime() const { return runtime_; }
  [[nodiscard]] const haproxy::Running& running() const { return running_; }

  /// Takes a new connection to the same process.
  void reconnect(haproxy::Runtime runtime) { runtime_ = std::move(runtime); }
  /// For commands that change nothing.
  Result<std::vector<std::string>> ask(const haproxy::Batch& batch) { return runtime_.ask(batch); }
  Result<> follow(haproxy::Plan plan);
  [[nodiscard]] Clock::time_point next_removal() const;
  /// Removes a few of the leftovers that are due, so that a change never waits long.
  /// One that still has connections is tried again later.
  Result<> remove_leftovers(Clock::time_point now);

 private:
  struct Attempt {
    Clock::time_point due;
    std::chrono::milliseconds delay;
  };
  void schedule(const haproxy::Subject& subject, Clock::time_point now, std::chrono::milliseconds delay);
  void unschedule(const haproxy::Subject& subject);

  haproxy::Runtime runtime_;
  haproxy::Running running_;
  std::chrono::milliseconds grace_period_;
  std::map<haproxy::Subject, Attempt> attempts_;
  std::set<std::pair<Clock::time_point, haproxy::Subject>> queue_;
};

}  // namespace tactile::agent

#pragma once

#include <chrono>
#include <optional>

#include "agent/worker.hpp"
#include "haproxy/inspection.hpp"

namespace tactile::agent {

/// Reads a worker's state back in rounds, in steps so short that a change hardly waits for one.
class DriftWatch {
 public:
  /// With an `interval` of 0, it is never due.
  explicit DriftWatch(std::chrono::milliseconds interval);

  [[nodiscard]] Clock::time_point due() const { return due_; }
  [[nodiscard]] bool between_rounds() const { return !round_; }
  /// `model` has no change since its commit. After an error, the worker's state isn't the text's.
  Result<> step(const haproxy::Model& model, Worker& worker);

 private:
  void rest(std::chrono::milliseconds pause);

  std::chrono::milliseconds interval_;
  /// Doubles while rounds keep finding drift: Lua may edit a map on purpose, and each repair is a reload.
  std::chrono::milliseconds pause_after_drift_;
  Clock::time_point due_ = Clock::time_point::max();
  std::optional<haproxy::Inspection> round_;
  /// What the last step found, until a second look.
  std::string suspicion_;
};

}  // namespace tactile::agent

#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "net/process.hpp"

namespace tactile::agent {

/// Runs HAProxy's master process in a directory. That process outlives this object, unless it is stopped.
class Supervisor {
 public:
  /// Adopts the master that an earlier Supervisor left running there, if any.
  Supervisor(std::string binary, std::filesystem::path directory);

  /// Waits up to `patience` for it to end.
  [[nodiscard]] bool is_running(std::chrono::milliseconds patience = {});
  /// Returns once the process exists, which is before it serves.
  Result<> start();
  /// Returns the alerts. Those of the first attempt can't be read: HAProxy outlives its agent, so it gets no
  /// pipe.
  [[nodiscard]] std::vector<std::string> repeat_failed_start(
      std::chrono::steady_clock::duration timeout) const;
  /// Lets connections finish for up to `timeout`.
  void stop(std::chrono::milliseconds timeout);
  /// Ends a worker at once, with its connections.
  static void end_worker(int pid);

 private:
  std::string binary_;
  std::filesystem::path directory_;
  std::optional<net::Process> master_;
};

}  // namespace tactile::agent

#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>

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

#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "net/unix_socket.hpp"

namespace tactile::net {

struct Program {
  /// The first is looked up in PATH unless it has a slash; it is not relative to `directory`.
  std::vector<std::string> arguments;
  /// Empty for this process's own.
  std::filesystem::path directory;
};

struct Finished {
  /// The exit code, or 128 plus the signal.
  int status = 0;
  /// Standard output and standard error together, up to 1 MiB.
  std::string output;
};

/// Runs a program to its end. Blocks. Past the timeout, kills it and fails.
Result<Finished> run(const Program& program, std::chrono::milliseconds timeout);

/// A handle on a process that stays right when its id is reused. Dropping it leaves the process running.
class Process {
 public:
  /// In a session of its own. Its standard output and error go to `output`, or without one, to this
  /// process's. It inherits no other descriptor.
  static Result<Process> start(const Program& program, const Descriptor& output = Descriptor());
  static Result<Process> find(int pid);

  [[nodiscard]] int pid() const { return pid_; }
  void signal(int number) const;
  /// Its status if it ends within `timeout`: as in Finished for a child, the first time, else 0.
  std::optional<int> wait(std::chrono::milliseconds timeout);

 private:
  Process(int pid, Descriptor handle) : pid_(pid), handle_(std::move(handle)) {}
  int pid_;
  Descriptor handle_;
};

}  // namespace tactile::net

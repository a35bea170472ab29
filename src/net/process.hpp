#pragma once

#include <chrono>
#include <filesystem>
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
  /// In a session of its own, sharing only this process's standard output and error.
  static Result<Process> start(const Program& program);
  static Result<Process> find(int pid);

  void signal(int number) const;
  /// Whether it ended within `timeout`.
  [[nodiscard]] bool wait(std::chrono::milliseconds timeout) const;

 private:
  explicit Process(Descriptor handle) : handle_(std::move(handle)) {}
  Descriptor handle_;
};

}  // namespace tactile::net

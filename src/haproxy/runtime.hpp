#pragma once

#include <chrono>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "haproxy/command.hpp"
#include "haproxy/version.hpp"
#include "net/unix_socket.hpp"

/// Blocking clients of a running HAProxy, which they find by its working directory.
namespace tactile::haproxy {

/// A connection to one worker's runtime API. It stays with that worker, even after a reload.
class Runtime {
 public:
  static Result<Runtime> connect(const std::filesystem::path& directory);

  [[nodiscard]] int pid() const { return pid_; }
  [[nodiscard]] Version version() const { return version_; }
  /// Becomes readable, between requests, when the worker goes away.
  [[nodiscard]] int descriptor() const { return socket_.descriptor(); }

  /// One round trip, and a reply for each command. After an error the connection is of no use.
  Result<std::vector<std::string>> ask(const Batch& batch);
  /// Fails after the first batch in which a command is refused.
  Result<> run(std::vector<Batch> batches);

 private:
  explicit Runtime(net::UnixSocket socket) : socket_(std::move(socket)) {}

  net::UnixSocket socket_;
  int pid_ = 0;
  Version version_;
};

bool succeeded(const Command& command, std::string_view reply);

struct Workers {
  int current = 0;
  /// Those from before a reload that still serve connections, oldest first.
  std::vector<int> old;
};

/// Fails unless the master has a worker.
Result<Workers> list_workers(const std::filesystem::path& directory, std::chrono::milliseconds timeout);

/// Has the master load the files. Returns the alerts with which it refused them: none if it didn't.
/// After an error, it isn't known what runs.
Result<std::vector<std::string>> reload(const std::filesystem::path& directory);

}  // namespace tactile::haproxy

#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "agent/wire.hpp"
#include "core/result.hpp"

namespace tactile::agent {

struct Options {
  /// HAProxy's working directory, made if need be. In its `state/`, names that start with "agent" are taken.
  std::filesystem::path directory;
  /// The HAProxy binary to start, restart and stop. Without one, something else runs HAProxy.
  std::optional<std::string> haproxy;
  /// How long backends and side-map entries outlive their text, for requests that are under way.
  std::chrono::milliseconds grace_period{2000};
  /// How long the files may lag behind a change made at run time.
  std::chrono::milliseconds write_delay{3000};
  /// How long a soft stop may take before the remaining connections are cut.
  std::chrono::milliseconds stop_timeout{5000};
  /// Past this many, the oldest are ended. Needs `haproxy`.
  std::size_t max_old_workers = 16;
};

/// Keeps one HAProxy in step with the updates that it is given, on a thread of its own.
class Agent {
 public:
  /// Called on the agent's thread. The last update is answered again whenever the agent has to start or
  /// reload HAProxy by itself, and succeeds.
  using OnAck = std::function<void(const Ack&)>;

  /// Adopts an HAProxy that already runs in the directory. Fails if another agent works there.
  static Result<std::unique_ptr<Agent>> start(Options options, OnAck on_ack);
  /// Applies what is queued, writes the files and, if it runs HAProxy, stops that softly. Blocks.
  ~Agent();

  /// Queues an encoded Update. Any thread.
  void submit(std::string bytes);
  /// Whether HAProxy is up and serves the last update that it accepted. False before the first. Any thread.
  [[nodiscard]] bool in_step() const;

 private:
  class Loop;
  explicit Agent(std::unique_ptr<Loop> loop);
  std::unique_ptr<Loop> loop_;
};

}  // namespace tactile::agent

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
  /// The least time between reloads that the controller hasn't paced, as on an HAProxy older than its own.
  std::chrono::milliseconds reload_interval{1000};
  /// How often HAProxy's state and the files are compared with the text. Never, if 0.
  std::chrono::milliseconds drift_interval{30'000};
  /// Whether the highest term is kept on disk, so that a former leader is refused after a restart too.
  bool keeps_term = false;
};

/// Tells apart those who submit updates, such as the connections to an agent.
using Sender = std::uint64_t;

/// Keeps one HAProxy in step with the updates that it is given, on a thread of its own.
class Agent {
 public:
  /// Called on the agent's thread. The last update is answered again whenever the agent has to start or
  /// reload HAProxy by itself, and succeeds.
  using OnAck = std::function<void(const Ack&, Sender)>;

  /// Adopts an HAProxy that already runs in the directory. Fails if another agent works there.
  static Result<std::unique_ptr<Agent>> start(const Options& options, OnAck on_ack);
  /// Applies what is queued, writes the files and, if it runs HAProxy, stops that softly. Blocks.
  ~Agent();

  /// Queues an encoded Update. Any thread.
  void submit(std::string bytes, Sender sender = 0);
  /// Whether HAProxy is up and serves the last update that it accepted. False before the first. Any thread.
  [[nodiscard]] bool in_step() const;

 private:
  class Loop;
  explicit Agent(std::unique_ptr<Loop> loop);
  std::unique_ptr<Loop> loop_;
};

}  // namespace tactile::agent

#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "core/file_delta.hpp"
#include "core/result.hpp"
#include "haproxy/fault.hpp"
#include "haproxy/version.hpp"

namespace tactile::haproxy {

/// The gate between the renderer and the agents: decides what text ships, and when.
/// It does no I/O and reads no clock. One thread at a time.
///
/// Call `next` after every other call that isn't const, and when `wake_at` comes; do all that it says.
class Rollout {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;
  /// Self-contained, so another thread may read it.
  using CheckJob = std::shared_ptr<const FileSet>;

  struct Step {
    /// Send this to the agents now. The first one starts from no files.
    std::optional<FileDelta> ship;
    /// Why `ship` is expected to reload HAProxy; empty if it isn't.
    std::string reload_reason;
    /// If set, run `haproxy::check` on it off this thread, and pass the result to `checked`.
    /// At most two are out at once: one that holds a change back, and one behind what has shipped.
    CheckJob check;
    /// Replaces any earlier time.
    std::optional<TimePoint> wake_at;
  };

  Rollout(Version version, std::chrono::milliseconds debounce_interval);
  ~Rollout();

  /// Takes the renderer's next delta and returns the phase 1 faults of the whole text as it now stands.
  /// Nothing ships until a later delta has mended them all.
  Faults stage(const FileDelta& delta);
  [[nodiscard]] Step next(TimePoint now);
  /// After faults, nothing ships until the text changes. After an error, the check is tried again later.
  void checked(const CheckJob& job, const Result<Faults>& verdict);

  /// Until `end_trial`, what is staged is only tried: it delays nothing, and counts only if it isn't taken
  /// back.
  void begin_trial();
  /// What `haproxy -c` should read to judge the trial; null if phase 1 vouches for it.
  [[nodiscard]] CheckJob trial_check() const;
  /// Returns whether the text is as it was.
  bool end_trial();

  /// For when an agent refuses what has shipped: checks it at once, to find the line to blame.
  void doubt();

  /// Whether all that was staged has shipped.
  [[nodiscard]] bool settled() const;
  /// The text that has shipped.
  [[nodiscard]] FileSet shipped() const;
  /// The text as staged.
  [[nodiscard]] const FileSet& staged() const;
  /// Of staged text, so far.
  [[nodiscard]] std::uint64_t bytes_parsed() const;

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace tactile::haproxy

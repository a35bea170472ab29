#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "core/file_delta.hpp"
#include "core/result.hpp"
#include "haproxy/fault.hpp"

/// What a controller and an agent say to each other. The transport delimits the messages.
namespace tactile::agent {

inline constexpr std::size_t kMaxMessageBytes = std::size_t{256} << 20;
inline constexpr std::size_t kMaxChunks = 2'000'000;
inline constexpr std::size_t kMaxFiles = 200'000;
inline constexpr std::size_t kMaxAckBytes = std::size_t{4} << 20;

/// The DNS names that the two ends' certificates must have.
inline constexpr const char* kControllerName = "tactile-controller";
inline constexpr const char* kAgentName = "tactile-agent";

struct Update {
  /// The leader's. An agent refuses a term below the highest that it has seen.
  std::uint64_t term = 0;
  /// A delta must have the term of the update before it, and the next number. A snapshot may have any.
  std::uint64_t sequence = 0;
  /// Whether `files` is all there is. An agent's first update must be a snapshot.
  bool snapshot = false;
  FileDelta files;
  /// The controller expects a reload, and has paced it. An agent paces those that its own HAProxy adds.
  bool paced = false;

  bool operator==(const Update&) const = default;
};

/// Answers the update that it names and all before it, since updates that queue up are applied as one.
struct Ack {
  enum class Outcome : std::uint8_t {
    /// At run time, by `commands` commands: none if the meaning didn't change.
    applied,
    /// HAProxy was started, for `reason`.
    started,
    /// For `reason`.
    reloaded,
    /// For `reason`. The last good files keep serving, and the next delta still builds on this one.
    failed,
    /// The delta doesn't follow what the agent has.
    need_snapshot,
    /// The update was unreadable or of an old term, as `reason` says, and was ignored.
    refused,
  };

  std::uint64_t term = 0;
  std::uint64_t sequence = 0;
  Outcome outcome = Outcome::applied;
  std::uint64_t commands = 0;
  std::string reason;
  /// Workers from before a reload that still serve connections.
  std::uint64_t old_workers = 0;
  /// With `failed`: HAProxy refused the text, so the same text would fail again.
  bool bad_text = false;
  /// Empty while no HAProxy answers.
  std::string haproxy_version;
  /// With `failed`: the lines that HAProxy named.
  haproxy::Refusals refusals;

  bool operator==(const Ack&) const = default;
};

std::string encode(const Update& update);
std::string encode(const Ack& ack);
/// Refuses what is past a limit, and any path but the configuration's and those inside its three folders.
Result<Update> decode_update(std::string_view bytes);
Result<Ack> decode_ack(std::string_view bytes);

}  // namespace tactile::agent

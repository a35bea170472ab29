#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "agent/wire.hpp"
#include "controller/events/reconciliation.hpp"
#include "events/bus.hpp"
#include "net/tls_files.hpp"

/// A pod is named by its name; the HAProxy of `--local` is the pod "local".
namespace tactile::controller {

struct SecretResourceChangedEvent {
  static constexpr std::string_view kName = "SecretResourceChanged";
  /// Undefined if it doesn't exist.
  Value secret;
};

struct CredentialsUpdatedEvent {
  static constexpr std::string_view kName = "CredentialsUpdated";
  std::chrono::sys_seconds expires;
  net::TlsFiles files;
};

/// Those in use stay.
struct CredentialsInvalidEvent {
  static constexpr std::string_view kName = "CredentialsInvalid";
  Error error;
};

/// When this replica's lead runs out, unless it is renewed. A process that was paused may act before it
/// hears that it has lost the lead, so check this right before each send or write. Main loop only.
struct Tenure {
  events::Clock::time_point until = events::Clock::time_point::max();
  [[nodiscard]] bool holds() const { return events::Clock::now() < until; }
};

/// Also published, as leading, where there is no election.
struct LeadershipChangedEvent {
  static constexpr std::string_view kName = "LeadershipChanged";
  bool leading = false;
  /// Empty if nobody holds the lease.
  std::string leader;
  /// Higher for each new lead.
  std::uint64_t term = 0;
  /// Set while leading.
  std::shared_ptr<const Tenure> tenure;
};

/// A replica may write to the cluster while it leads, once the fleet has served its text.
struct WriteAuthorityChangedEvent {
  static constexpr std::string_view kName = "WriteAuthorityChanged";
  /// Null when it may not.
  std::shared_ptr<const Tenure> tenure;
  /// Whose text is served.
  events::Scope generation = events::kEverywhere;
};

struct Pod {
  std::string name;
  std::string address;

  [[nodiscard]] bool is_local() const { return address.empty(); }
  bool operator==(const Pod&) const = default;
};

/// All of them, after any change.
struct HAProxyPodsDiscoveredEvent {
  static constexpr std::string_view kName = "HAProxyPodsDiscovered";
  std::vector<Pod> pods;
};

struct HAProxyPodAddedEvent {
  static constexpr std::string_view kName = "HAProxyPodAdded";
  Pod pod;
};

struct HAProxyPodRemovedEvent {
  static constexpr std::string_view kName = "HAProxyPodRemoved";
  Pod pod;
};

/// On every replica, in the scope of the active generation. Only the leader sends it on.
struct DeploymentStartedEvent {
  static constexpr std::string_view kName = "DeploymentStarted";
  std::shared_ptr<const Shipment> shipment;
  /// The files are all there are, and the effects too: it is the first of a generation.
  bool complete = false;
};

struct StorageSyncStartedEvent {
  static constexpr std::string_view kName = "StorageSyncStarted";
  std::string pod;
  /// How many maps, files and certificates the update touches.
  std::size_t files = 0;
};

struct StorageSyncCompletedEvent {
  static constexpr std::string_view kName = "StorageSyncCompleted";
  std::string pod;
};

struct StorageSyncFailedEvent {
  static constexpr std::string_view kName = "StorageSyncFailed";
  std::string pod;
  std::string reason;
};

struct InstanceDeployedEvent {
  static constexpr std::string_view kName = "InstanceDeployed";
  std::string pod;
  agent::Ack ack;
};

struct InstanceDeploymentFailedEvent {
  static constexpr std::string_view kName = "InstanceDeploymentFailed";
  std::string pod;
  std::string reason;
  /// HAProxy refused the text, as opposed to being out of reach.
  bool refused = false;
  /// The lines that it named.
  haproxy::Refusals refusals;
  /// The agent has seen a higher term.
  bool fenced = false;
};

/// A running HAProxy refuses a line for which no object is to blame.
struct DeploymentRefusedEvent {
  static constexpr std::string_view kName = "DeploymentRefused";
  Error error;
};

struct PodState {
  Pod pod;
  bool connected = false;
  /// It hasn't served the latest text, and is overdue.
  bool behind = false;
  std::string haproxy_version;
  /// Why it is behind.
  std::string error;
  bool operator==(const PodState&) const = default;
};

/// From the leader, when any of this changes; not with each deployment.
struct FleetStateChangedEvent {
  static constexpr std::string_view kName = "FleetStateChanged";
  std::vector<PodState> pods;
};

/// On the leader, once the pods serve it or are overdue; on a follower, at once. It stands for all before it.
struct DeploymentCompletedEvent {
  static constexpr std::string_view kName = "DeploymentCompleted";
  /// Whose effects these are.
  events::Scope generation = events::kEverywhere;
  render::EffectChanges effects;
  /// The effects are all there are.
  bool complete = false;
  /// How many pods serve it, of how many. Both are 0 on a follower.
  std::size_t reached = 0;
  std::size_t pods = 0;
  /// All that it stands for, oldest first.
  std::vector<events::CorrelationId> cycles;
};

}  // namespace tactile::controller

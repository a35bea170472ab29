#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "controller/component.hpp"
#include "controller/fleet/allowance.hpp"
#include "controller/fleet/feed.hpp"
#include "controller/fleet/link.hpp"
#include "kube/backoff.hpp"

namespace tactile::controller {

/// Keeps one pod in step with the feed, for one term: connects, sends, retries, and reports its answers.
class Channel {
 public:
  struct Limits {
    /// How long a pod may take before it is overdue.
    std::chrono::milliseconds patience{3000};
    /// With this much unanswered, a pod is sent nothing until it has answered, and then a snapshot.
    std::size_t backlog_updates = 4096;
    std::size_t backlog_bytes = std::size_t{4} << 20;
  };
  /// What all channels have in common.
  struct Shared {
    Context& context;
    Dial dial;
    Limits limits;
    /// After `state` or `served` may have changed by itself. It destroys no channel.
    std::function<void(const Channel&)> on_change;
    Feed feed;
  };

  Channel(Shared& shared, Pod pod);

  /// Call it for each step of the feed.
  void advance(CorrelationId cycle);
  /// Unless it is connected, tries now.
  void redial();

  [[nodiscard]] PodState state() const;
  [[nodiscard]] const Pod& pod() const { return pod_; }
  /// The number of the last update that the pod is known to serve.
  [[nodiscard]] std::uint64_t served() const { return served_; }
  [[nodiscard]] bool overdue() const { return overdue_; }

 private:
  struct Sent {
    std::uint64_t sequence = 0;
    CorrelationId cycle = 0;
    /// Only deltas count against the backlog, or a large snapshot would call for the next.
    std::size_t delta_bytes = 0;
    bool stores_files = false;
  };

  void dial();
  void send(const Feed::Update& update, CorrelationId cycle);
  void catch_up();
  void on_ack(const agent::Ack& ack);
  void on_served(const agent::Ack& ack, const Sent& answered);
  void on_failure(const InstanceDeploymentFailedEvent& failure, const Sent& answered);
  void lose(const std::string& reason);
  /// As one.
  Sent take_through(std::uint64_t sequence);
  void await_latest();
  events::Bus& bus() { return shared_.context.bus(); }

  Shared& shared_;
  Pod pod_;
  std::unique_ptr<Link> link_;
  bool open_ = false;
  kube::Backoff reconnects_{std::chrono::milliseconds(50), std::chrono::seconds(2)};
  kube::Backoff resends_{std::chrono::seconds(2), std::chrono::minutes(1)};
  net::Timer retry_;
  /// What an agent can ask of the controller by itself.
  Allowance snapshots_{5, std::chrono::seconds(1)};
  Allowance unasked_answers_{50, std::chrono::milliseconds(100)};
  net::Timer next_snapshot_;

  /// Deltas are of no use to the pod until it has had one.
  bool needs_snapshot_ = true;
  /// The latest cycle that wasn't sent for that reason.
  std::optional<CorrelationId> skipped_;
  std::deque<Sent> unanswered_;
  std::size_t backlog_bytes_ = 0;
  bool snapshot_unanswered_ = false;

  std::uint64_t served_ = 0;
  /// The update that `patience_` runs for, or has run out for.
  std::optional<std::uint64_t> awaited_;
  net::Timer patience_;
  bool overdue_ = false;
  std::string error_;
  std::string haproxy_version_;
};

}  // namespace tactile::controller

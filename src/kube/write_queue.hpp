#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "kube/backoff.hpp"
#include "kube/client.hpp"

namespace tactile::kube {

struct WritePace {
  /// The least time from the start of one write to that of the next.
  std::chrono::milliseconds interval{10};
  /// Each key backs off alone, so one that keeps failing delays no other.
  Backoff backoff{std::chrono::milliseconds(500), std::chrono::minutes(1)};
  /// How many may be under way, each for another key.
  std::size_t at_once = 1;
};

/// Sends writes, oldest first, and repeats those whose failure may pass, logging the first such failure.
/// Loop thread only.
class WriteQueue {
 public:
  struct Write {
    Request request;
    /// Gets a success or a final refusal.
    Client::OnDone on_done;
    /// If set, it gets each failure that is repeated, in place of the log.
    std::function<void(const ApiError&)> on_retry;
  };
  /// Gives none if there is nothing to write.
  using Plan = std::function<std::optional<Write>()>;

  WriteQueue(Client& client, WritePace pace) : client_(client), pace_(pace), timer_(client.loop()) {}

  /// Replaces the write that waits under `key`, in its place in line.
  void put(const std::string& key, Request request, Client::OnDone on_done);
  /// The same for a write that is worked out when its turn comes, and again for each repeat. One plan
  /// runs per turn of the loop, so thousands hold up nothing else. Of two delays, the shorter counts.
  void plan(const std::string& key, Plan plan, net::Clock::duration delay = {});
  /// A write that is already under way still ends, and reports its success or refusal.
  void drop(const std::string& key);

  /// Writes wait until `resume`.
  void pause();
  /// `permitted` is asked right before each write. While it refuses, they wait.
  void resume(std::function<bool()> permitted);

 private:
  struct Job {
    Plan plan;
    Backoff backoff;
    net::Clock::time_point due;
  };
  struct UnderWay {
    Client::Handle call;
    /// None once it has been dropped.
    std::optional<Job> job;
  };

  void schedule();
  void take_turn();
  void release(const std::string& key);
  void on_answer(const std::string& key, const Write& write, Result<std::string, ApiError> answer);

  Client& client_;
  WritePace pace_;
  /// Null while paused.
  std::function<bool()> permitted_ = [] { return true; };
  std::map<std::string, Job> waiting_;
  /// The waiting keys, but for those that are also under way.
  std::set<std::pair<net::Clock::time_point, std::string>> line_;
  std::map<std::string, UnderWay> under_way_;
  net::Clock::time_point next_start_;
  net::Timer timer_;
  std::optional<net::Clock::time_point> timer_due_;
};

}  // namespace tactile::kube

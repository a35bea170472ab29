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
};

/// Sends writes one at a time, oldest first, and repeats those whose failure may pass, logging the
/// first such failure. Loop thread only.
class WriteQueue {
 public:
  WriteQueue(Client& client, WritePace pace) : client_(client), pace_(pace), timer_(client.loop()) {}

  /// Replaces the write that waits under `key`, in its place in line. `on_done` gets a success or a
  /// final refusal; it is not called for a write that is replaced or dropped before that.
  void put(const std::string& key, Request request, Client::OnDone on_done);
  /// A write that is already under way still ends, and reports its success or refusal.
  void drop(const std::string& key);

 private:
  struct Write {
    Request request;
    Client::OnDone on_done;
    Backoff backoff;
    net::Clock::time_point due;
  };

  void enqueue(const std::string& key, Write write);
  void schedule();
  void send_first();
  void on_answer(Write write, Result<std::string, ApiError> answer);

  Client& client_;
  WritePace pace_;
  std::map<std::string, Write> waiting_;
  std::set<std::pair<net::Clock::time_point, std::string>> line_;
  net::Clock::time_point next_start_;
  net::Timer timer_;
  Client::Handle call_;
  /// The key of the write under way, unless it has been replaced or dropped since.
  std::optional<std::string> repeatable_;
};

}  // namespace tactile::kube

#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "kube/watcher.hpp"

namespace tactile::kube {

struct LeaseTiming {
  /// How long others wait, from the last change that they saw, before they take the lease.
  std::chrono::milliseconds duration{15'000};
  /// How long the holder acts without a renewal.
  std::chrono::milliseconds renew_deadline{10'000};
  std::chrono::milliseconds retry_period{2'000};
};

struct Lead {
  /// Empty if nobody holds the lease.
  std::string holder;
  /// Higher for each new lead, even if the Lease was deleted in between.
  std::uint64_t term = 0;
  /// Set while the lead is ours: when it ends unless it is renewed.
  std::optional<net::Clock::time_point> until;
};

/// The host's name and a random part: two processes on one host must never pass for the same holder.
std::string unique_identity();

/// A term above `last`. It follows the clock too, so it is above terms that nobody remembers.
std::uint64_t next_term(std::uint64_t last);

/// Elects one holder of a Lease by client-go's rules. Candidates watch it, so a release is noticed at once.
/// Loop thread only.
class Election {
 public:
  /// After each change and each renewal.
  using OnLead = std::function<void(const Lead&)>;

  /// Has a connection of its own, so that no other request can hold up a renewal.
  Election(net::EventLoop& loop, Access access, store::ObjectKey lease, std::string identity,
           LeaseTiming timing, OnLead on_lead, Watcher::OnError on_error);

  void retime(LeaseTiming timing) { timing_ = timing; }
  /// Stops for good, and hands the lease on if it is ours. `done` comes within two seconds.
  void resign(net::Task done);

 private:
  void observe(const Value& lease);
  void schedule(net::Clock::duration pause);
  void claim();
  void on_claimed(const Value& lease, net::Clock::time_point sent);
  /// Reads the lease, and goes on with `next` whether or not that worked.
  void reread(net::Task next);
  void step_down();
  [[nodiscard]] Request write(const Value& spec, std::uint64_t term) const;

  Client client_;
  store::ObjectKey key_;
  std::string identity_;
  LeaseTiming timing_;
  OnLead on_lead_;
  Watcher::OnError on_error_;
  /// As last seen; undefined if there is none.
  Value lease_;
  /// By our own clock, since the clocks of two hosts can't be compared.
  net::Clock::time_point free_from_;
  Lead lead_;
  std::optional<Watcher> watcher_;
  Client::Handle call_;
  net::Timer next_claim_;
  net::Timer deadline_;
};

}  // namespace tactile::kube

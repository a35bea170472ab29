#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "kube/backoff.hpp"
#include "store/change.hpp"

namespace tactile::kube {

/// Keys waiting to be worked on, each at most once, and never by two workers at a time. Any thread.
class WorkQueue {
 public:
  using Clock = std::chrono::steady_clock;

  explicit WorkQueue(Backoff backoff = {std::chrono::milliseconds(10), std::chrono::minutes(5)})
      : backoff_(backoff) {}

  /// If `key` is already waiting, the earlier time wins. If it is being worked on, it comes again afterwards.
  void add(const store::ObjectKey& key, Clock::duration delay = {});
  /// Blocks until a key is due. None once the queue is closed.
  std::optional<store::ObjectKey> take();
  /// Ends the work on a key. After a failure it comes again, later each time.
  void finish(const store::ObjectKey& key, bool failed);
  void close();
  [[nodiscard]] std::size_t size() const;

 private:
  void schedule(const store::ObjectKey& key, Clock::time_point due);

  const Backoff backoff_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::map<store::ObjectKey, Clock::time_point> waiting_;
  /// The waiting keys, but for those that are taken.
  std::set<std::pair<Clock::time_point, store::ObjectKey>> line_;
  std::set<store::ObjectKey> taken_;
  std::map<store::ObjectKey, Backoff> failing_;
  bool closed_ = false;
};

}  // namespace tactile::kube

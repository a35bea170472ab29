#include "kube/runtime/work_queue.hpp"

namespace tactile::kube {

void WorkQueue::add(const store::ObjectKey& key, Clock::duration delay) {
  const std::lock_guard lock(mutex_);
  schedule(key, Clock::now() + delay);
}

void WorkQueue::schedule(const store::ObjectKey& key, Clock::time_point due) {
  Clock::time_point& planned = waiting_.try_emplace(key, due).first->second;
  if (due < planned) line_.erase({std::exchange(planned, due), key});
  if (taken_.contains(key)) return;
  line_.emplace(planned, key);
  changed_.notify_one();
}

std::optional<store::ObjectKey> WorkQueue::take() {
  std::unique_lock lock(mutex_);
  while (!closed_) {
    if (line_.empty()) {
      changed_.wait(lock);
    } else if (const auto due = line_.begin()->first; due > Clock::now()) {
      changed_.wait_until(lock, due);
    } else {
      store::ObjectKey key = line_.extract(line_.begin()).value().second;
      waiting_.erase(key);
      taken_.insert(key);
      // This worker may have been the only one to know when the next is due.
      if (!line_.empty()) changed_.notify_one();
      return key;
    }
  }
  return std::nullopt;
}

void WorkQueue::finish(const store::ObjectKey& key, bool failed) {
  const std::lock_guard lock(mutex_);
  taken_.erase(key);
  if (failed) return schedule(key, Clock::now() + failing_.try_emplace(key, backoff_).first->second.next());
  failing_.erase(key);
  if (const auto again = waiting_.find(key); again != waiting_.end()) schedule(key, again->second);
}

void WorkQueue::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  changed_.notify_all();
}

std::size_t WorkQueue::size() const {
  const std::lock_guard lock(mutex_);
  return waiting_.size();
}

}  // namespace tactile::kube

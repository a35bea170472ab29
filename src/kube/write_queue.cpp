#include "kube/write_queue.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace tactile::kube {

void WriteQueue::put(const std::string& key, Request request, Client::OnDone on_done) {
  if (repeatable_ == key) repeatable_.reset();
  if (const auto found = waiting_.find(key); found != waiting_.end()) {
    found->second.request = std::move(request);
    found->second.on_done = std::move(on_done);
    return;
  }
  enqueue(key, {std::move(request), std::move(on_done), pace_.backoff, net::Clock::now()});
  schedule();
}

void WriteQueue::drop(const std::string& key) {
  if (repeatable_ == key) repeatable_.reset();
  if (const auto write = waiting_.extract(key)) line_.erase({write.mapped().due, key});
  schedule();
}

void WriteQueue::enqueue(const std::string& key, Write write) {
  line_.emplace(write.due, key);
  waiting_.emplace(key, std::move(write));
}

void WriteQueue::schedule() {
  if (call_ || line_.empty()) return timer_.cancel();
  timer_.start(std::max(line_.begin()->first, next_start_) - net::Clock::now(), [this] { send_first(); });
}

void WriteQueue::send_first() {
  repeatable_ = line_.extract(line_.begin()).value().second;
  Write write = std::move(waiting_.extract(*repeatable_).mapped());
  next_start_ = net::Clock::now() + pace_.interval;
  call_ = client_.send(write.request, [this, write](auto answer) { on_answer(write, std::move(answer)); });
}

void WriteQueue::on_answer(Write write, Result<std::string, ApiError> answer) {
  call_.reset();
  const auto key = std::exchange(repeatable_, std::nullopt);
  if (answer || !answer.error().may_pass()) {
    write.on_done(std::move(answer));
    return schedule();
  }

  const auto now = net::Clock::now();
  next_start_ = std::max(next_start_, now + answer.error().retry_after);
  if (key) {
    if (!write.backoff.failing()) log::warn("a write failed; retrying", {{"error", answer.error().message}});
    write.due = now + write.backoff.next();
    enqueue(*key, std::move(write));
  }
  schedule();
}

}  // namespace tactile::kube

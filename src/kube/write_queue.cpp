#include "kube/write_queue.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace tactile::kube {
namespace {

constexpr auto kAskAgain = std::chrono::milliseconds(100);

}  // namespace

void WriteQueue::put(const std::string& key, Request request, Client::OnDone on_done) {
  plan(key, [write = Write{std::move(request), std::move(on_done)}] { return write; });
}

void WriteQueue::plan(const std::string& key, Plan plan, net::Clock::duration delay) {
  const auto due = net::Clock::now() + delay;
  Job& job = waiting_.try_emplace(key, Job{nullptr, pace_.backoff, due}).first->second;
  job.plan = std::move(plan);
  if (due < job.due && !job.backoff.failing()) line_.erase({std::exchange(job.due, due), key});
  if (!under_way_.contains(key)) line_.emplace(job.due, key);
  schedule();
}

void WriteQueue::drop(const std::string& key) {
  if (const auto sent = under_way_.find(key); sent != under_way_.end()) sent->second.job.reset();
  if (const auto job = waiting_.extract(key)) line_.erase({job.mapped().due, key});
}

void WriteQueue::pause() { permitted_ = nullptr; }

void WriteQueue::resume(std::function<bool()> permitted) {
  permitted_ = std::move(permitted);
  schedule();
}

void WriteQueue::schedule() {
  if (!permitted_ || line_.empty() || under_way_.size() >= pace_.at_once) return;
  const auto due = std::max(line_.begin()->first, next_start_);
  if (timer_due_ && *timer_due_ <= due) return;
  timer_due_ = due;
  timer_.start(due - net::Clock::now(), [this] {
    take_turn();
    timer_due_.reset();
    schedule();
  });
}

void WriteQueue::take_turn() {
  const auto now = net::Clock::now();
  if (!permitted_ || line_.empty() || now < std::max(line_.begin()->first, next_start_)) return;
  if (!permitted_()) {
    next_start_ = now + kAskAgain;
    return;
  }
  const std::string key = line_.extract(line_.begin()).value().second;
  // Under way from here on, since the plan may queue or drop its own key.
  UnderWay& sent = under_way_[key];
  sent.job = std::move(waiting_.extract(key).mapped());
  std::optional<Write> write = Plan(sent.job->plan)();
  if (!write) return release(key);

  next_start_ = now + pace_.interval;
  Request request = std::move(write->request);
  sent.call = client_.send(std::move(request), [this, key, callbacks = *std::move(write)](auto answer) {
    on_answer(key, callbacks, std::move(answer));
  });
}

void WriteQueue::on_answer(const std::string& key, const Write& write, Result<std::string, ApiError> answer) {
  std::optional<Job>& job = under_way_.at(key).job;
  if (answer || !answer.error().may_pass()) {
    write.on_done(std::move(answer));
  } else {
    const auto now = net::Clock::now();
    next_start_ = std::max(next_start_, now + answer.error().retry_after);
    if (job && !waiting_.contains(key)) {
      if (write.on_retry) write.on_retry(answer.error());
      if (!write.on_retry && !job->backoff.failing())
        log::warn("a request failed; retrying", {{"error", answer.error().message}});
      job->due = now + job->backoff.next();
      waiting_.emplace(key, *std::move(job));
    }
  }
  release(key);
  schedule();
}

void WriteQueue::release(const std::string& key) {
  if (const auto next = waiting_.find(key); next != waiting_.end()) line_.emplace(next->second.due, key);
  under_way_.erase(key);
}

}  // namespace tactile::kube

#include "agent/worker.hpp"

namespace tactile::agent {
namespace {

using haproxy::Subject;
using std::chrono::milliseconds;

/// Deleting a server pauses all of HAProxy's threads.
constexpr std::size_t kRemovalsAtOnce = 16;
constexpr milliseconds kShortestRetry{50};
constexpr milliseconds kLongestRetry{60'000};

}  // namespace

Worker::Worker(haproxy::Runtime runtime, haproxy::Running running, milliseconds grace_period)
    : runtime_(std::move(runtime)), running_(std::move(running)), grace_period_(grace_period) {
  const auto now = Clock::now();
  for (const auto& [subject, note] : running_) schedule(subject, now, grace_period_);
}

void Worker::schedule(const Subject& subject, Clock::time_point now, milliseconds delay) {
  if (!subject.is_leftover()) return;
  if (subject.kind == Subject::Kind::backend && !runtime_.version().has_runtime_backends()) return;
  attempts_[subject] = {now + delay, delay};
  queue_.emplace(now + delay, subject);
}

void Worker::unschedule(const Subject& subject) {
  if (const auto attempt = attempts_.extract(subject)) queue_.erase({attempt.mapped().due, subject});
}

Result<> Worker::follow(haproxy::Plan plan) {
  if (auto ran = runtime_.run(std::move(plan.batches)); !ran) return ran;
  const auto now = Clock::now();
  for (auto& [subject, note] : plan.notes) {
    unschedule(subject);
    if (note) {
      running_[subject] = std::move(*note);
      schedule(subject, now, grace_period_);
    } else {
      running_.erase(subject);
    }
  }
  return {};
}

Clock::time_point Worker::next_removal() const {
  return queue_.empty() ? Clock::time_point::max() : queue_.begin()->first;
}

Result<> Worker::remove_leftovers(Clock::time_point now) {
  haproxy::Batch batch;
  std::vector<std::pair<Subject, std::size_t>> last_commands;
  for (const auto& [due, subject] : queue_) {
    if (due > now || last_commands.size() == kRemovalsAtOnce) break;
    const auto copies = running_.find({Subject::Kind::copies, subject.owner, subject.name});
    std::ranges::move(removal(subject, copies == running_.end() ? nullptr : &copies->second),
                      std::back_inserter(batch));
    last_commands.emplace_back(subject, batch.size() - 1);
  }
  const auto replies = runtime_.ask(batch);
  if (!replies) return fail(replies.error());
  for (const auto& [subject, last] : last_commands) {
    const milliseconds delay = attempts_.at(subject).delay;
    unschedule(subject);
    if (succeeded(batch[last], (*replies)[last])) {
      running_.erase(subject);
      running_.erase({Subject::Kind::copies, subject.owner, subject.name});
    } else if (subject.kind >= Subject::Kind::server && !haproxy::contains((*replies)[last], "No such")) {
      schedule(subject, now, std::clamp(2 * delay, kShortestRetry, kLongestRetry));
    } else {
      return fail("HAProxy doesn't hold what it should of {}", subject.owner);
    }
  }
  return {};
}

}  // namespace tactile::agent

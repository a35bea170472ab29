#include "agent/drift_watch.hpp"

namespace tactile::agent {
namespace {

/// HAProxy changes a server's address a moment after it has answered the command.
constexpr std::chrono::milliseconds kSecondLook{50};
constexpr std::chrono::milliseconds kLongestPause = std::chrono::hours(24);

}  // namespace

DriftWatch::DriftWatch(std::chrono::milliseconds interval)
    : interval_(interval), pause_after_drift_(interval) {
  if (interval.count() > 0) rest(interval);
}

void DriftWatch::rest(std::chrono::milliseconds pause) {
  round_.reset();
  suspicion_.clear();
  due_ = Clock::now() + pause;
}

Result<> DriftWatch::step(const haproxy::Model& model, Worker& worker) {
  if (!round_) round_.emplace();
  const haproxy::Inspection before = *round_;
  const haproxy::Batch questions = round_->next(model);
  if (questions.empty()) {
    pause_after_drift_ = interval_;
    rest(interval_);
    return {};
  }
  const auto replies = worker.ask(questions);
  if (!replies) {
    rest(interval_);
    return fail(replies.error());
  }
  const std::string drift = round_->compare(model, worker.running(), *replies);
  const bool confirmed = std::exchange(suspicion_, drift) == drift;
  if (drift.empty()) return {};
  if (!confirmed) {
    round_ = before;
    due_ = Clock::now() + kSecondLook;
    return {};
  }
  rest(std::exchange(pause_after_drift_, std::min(2 * pause_after_drift_, kLongestPause)));
  return fail("drift: {}", drift);
}

}  // namespace tactile::agent

#include "controller/fleet/channel.hpp"

namespace tactile::controller {

using Outcome = agent::Ack::Outcome;

Channel::Channel(Shared& shared, Pod pod)
    : shared_(shared),
      pod_(std::move(pod)),
      retry_(shared.context.loop()),
      next_snapshot_(shared.context.loop()),
      patience_(shared.context.loop()) {
  dial();
  await_latest();
}

void Channel::redial() {
  if (link_) return;
  reconnects_.reset();
  dial();
}

void Channel::dial() {
  retry_.cancel();
  const auto reporting = [this](auto handle) {
    return [this, handle](const auto&... news) {
      std::invoke(handle, this, news...);
      shared_.on_change(*this);
    };
  };
  const auto opened = [](Channel* self) {
    self->open_ = true;
    self->catch_up();
  };
  auto link = shared_.dial(pod_, {reporting(opened), reporting(&Channel::on_ack), reporting(&Channel::lose)});
  if (!link) return lose(link.error().message);
  link_ = *std::move(link);
}

void Channel::advance(CorrelationId cycle) {
  const Limits& limits = shared_.limits;
  needs_snapshot_ |= unanswered_.size() >= limits.backlog_updates || backlog_bytes_ >= limits.backlog_bytes ||
                     (snapshot_unanswered_ && shared_.feed.step().snapshot);
  if (needs_snapshot_) {
    skipped_ = cycle;
    catch_up();
  } else {
    send(shared_.feed.step(), cycle);
  }
  await_latest();
}

void Channel::catch_up() {
  if (!needs_snapshot_ || !open_ || !unanswered_.empty() || shared_.feed.sequence() == 0) return;
  if (!snapshots_.take()) {
    return next_snapshot_.start(snapshots_.interval(), [this] {
      catch_up();
      shared_.on_change(*this);
    });
  }
  needs_snapshot_ = false;
  send(shared_.feed.snapshot(), std::exchange(skipped_, std::nullopt).value_or(bus().new_correlation()));
}

void Channel::send(const Feed::Update& update, CorrelationId cycle) {
  if (!shared_.feed.tenure()->holds()) return lose("this replica's lead has run out");
  if (update.bytes->size() > agent::kMaxMessageBytes) {
    return lose(fmt::format("the update is over {} bytes", agent::kMaxMessageBytes));
  }
  link_->send(update.bytes);
  unanswered_.push_back(
      {shared_.feed.sequence(), cycle, update.snapshot ? 0 : update.bytes->size(), update.stored_files > 0});
  backlog_bytes_ += unanswered_.back().delta_bytes;
  snapshot_unanswered_ |= update.snapshot;
  if (update.stored_files > 0) bus().publish(StorageSyncStartedEvent{pod_.name, update.stored_files}, cycle);
}

Channel::Sent Channel::take_through(std::uint64_t sequence) {
  // An agent also speaks unasked, as when it has restarted HAProxy.
  Sent all{.cycle = bus().new_correlation()};
  for (; !unanswered_.empty() && unanswered_.front().sequence <= sequence; unanswered_.pop_front()) {
    const Sent& sent = unanswered_.front();
    all.cycle = sent.cycle;
    all.stores_files |= sent.stores_files;
    backlog_bytes_ -= sent.delta_bytes;
    if (sent.delta_bytes == 0) snapshot_unanswered_ = false;
  }
  return all;
}

void Channel::on_ack(const agent::Ack& ack) {
  if (ack.outcome == Outcome::refused) {
    const std::string reason = "the agent refused an update: " + ack.reason;
    // Only a refusal for its term names the update.
    on_failure({.pod = pod_.name, .reason = reason, .fenced = ack.term != 0}, take_through(UINT64_MAX));
    return lose(reason);
  }
  if (ack.term != shared_.feed.term() || ack.sequence > shared_.feed.sequence()) {
    return lose("the agent answered an update that it wasn't sent");
  }
  const bool was_asked = !unanswered_.empty() && unanswered_.front().sequence <= ack.sequence;
  if (!was_asked && !unasked_answers_.take()) return lose("the agent keeps answering unasked");
  if (!ack.haproxy_version.empty()) haproxy_version_ = ack.haproxy_version;
  const Sent answered = take_through(ack.sequence);
  if (ack.outcome == Outcome::need_snapshot) {
    needs_snapshot_ = true;
    skipped_ = skipped_.value_or(answered.cycle);
  } else if (ack.outcome != Outcome::failed) {
    on_served(ack, answered);
  } else {
    on_failure({pod_.name, ack.reason, ack.bad_text, ack.refusals}, answered);
    overdue_ = true;
    awaited_ = ack.sequence;
    // The same text would fare no better, and a refused reload can disturb traffic.
    if (ack.bad_text) retry_.cancel();
    if (!ack.bad_text) {
      retry_.start(resends_.next(), [this] {
        needs_snapshot_ = true;
        catch_up();
      });
    }
  }
  catch_up();
}

void Channel::on_served(const agent::Ack& ack, const Sent& answered) {
  served_ = ack.sequence;
  error_.clear();
  reconnects_.reset();
  resends_.reset();
  retry_.cancel();
  if (answered.stores_files) bus().publish(StorageSyncCompletedEvent{pod_.name}, answered.cycle);
  bus().publish(InstanceDeployedEvent{pod_.name, ack}, answered.cycle);
  if (awaited_ > served_) return;
  awaited_.reset();
  patience_.cancel();
  overdue_ = false;
  await_latest();
}

void Channel::on_failure(const InstanceDeploymentFailedEvent& failure, const Sent& answered) {
  if (answered.stores_files) bus().publish(StorageSyncFailedEvent{pod_.name, failure.reason}, answered.cycle);
  // Retries that fail alike are no news.
  if (std::exchange(error_, failure.reason) == failure.reason && !failure.refused && failure.refusals.empty())
    return;
  bus().publish(failure, answered.cycle);
}

void Channel::lose(const std::string& reason) {
  on_failure({pod_.name, reason}, take_through(UINT64_MAX));
  link_.reset();
  open_ = false;
  needs_snapshot_ = true;
  // It may have restarted.
  served_ = 0;
  await_latest();
  retry_.start(reconnects_.next(), [this] {
    dial();
    shared_.on_change(*this);
  });
}

void Channel::await_latest() {
  if (awaited_ || served_ == shared_.feed.sequence()) return;
  awaited_ = shared_.feed.sequence();
  patience_.start(shared_.limits.patience, [this] {
    overdue_ = true;
    shared_.on_change(*this);
  });
}

PodState Channel::state() const {
  PodState state{pod_, open_, overdue_, haproxy_version_};
  if (overdue_) state.error = error_.empty() ? "its agent hasn't answered" : error_;
  return state;
}

}  // namespace tactile::controller

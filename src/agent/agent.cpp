#include "agent/agent.hpp"

#include <malloc.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "agent/applier.hpp"

namespace tactile::agent {

/// The agent's thread: puts updates in order, and gives the Applier its turns.
class Agent::Loop {
 public:
  Loop(std::unique_ptr<Applier> applier, net::Descriptor wake, OnAck on_ack)
      : applier_(std::move(applier)),
        on_ack_(std::move(on_ack)),
        wake_(std::move(wake)),
        thread_([this] { run(); }) {}

  ~Loop() {
    stopping_ = true;
    ::eventfd_write(wake_.get(), 1);
    thread_.join();
  }

  void submit(std::string bytes) {
    {
      const std::lock_guard lock(mutex_);
      inbox_.push_back(std::move(bytes));
    }
    ::eventfd_write(wake_.get(), 1);
  }

  [[nodiscard]] bool in_step() const { return in_step_; }

 private:
  void run() {
    while (true) {
      wait();
      const bool stopping = stopping_;  // Read first, so that nothing submitted before it is missed.
      apply_inbox();
      if (stopping) break;
      if (auto ack = applier_->maintain()) answer(std::move(*ack));
      in_step_ = applier_->in_step();
    }
    in_step_ = false;
    applier_->stop();
  }

  void wait() {
    std::array<pollfd, 2> watched{{{wake_.get(), POLLIN}, {applier_->worker_descriptor(), POLLIN}}};
    ::poll(watched.data(), watched.size(), net::poll_timeout(applier_->next_due()));
    eventfd_t count = 0;
    if (watched[0].revents != 0) ::eventfd_read(wake_.get(), &count);
    if (watched[1].revents != 0) {
      applier_->reconnect();
      in_step_ = applier_->in_step();
    }
  }

  void apply_inbox() {
    std::vector<std::string> messages;
    {
      const std::lock_guard lock(mutex_);
      messages.swap(inbox_);
    }
    std::optional<Update> merged;
    for (std::string& bytes : messages) {
      auto update = decode_update(std::exchange(bytes, {}));
      if (!update) {
        on_ack_({.outcome = Ack::Outcome::refused, .reason = update.error().message});
      } else if (admit(*update)) {
        if (merged && !update->snapshot) {
          merge(merged->files, std::move(update->files));
        } else {
          merged = std::move(*update);
        }
      }
    }
    if (!merged) return;
    answer(applier_->apply(std::move(merged->files), merged->snapshot));
    // A snapshot takes several times the memory that stays in use.
    if (merged->snapshot) ::malloc_trim(0);
  }

  bool admit(const Update& update) {
    Ack refusal{.term = update.term, .sequence = update.sequence, .outcome = Ack::Outcome::need_snapshot};
    if (update.term < highest_term_) {
      refusal.outcome = Ack::Outcome::refused;
      refusal.reason = fmt::format("term {} has been followed by term {}", update.term, highest_term_);
    } else if (highest_term_ = update.term;
               update.snapshot || (last_ && *last_ == std::pair(update.term, update.sequence - 1))) {
      last_ = {update.term, update.sequence};
      return true;
    }
    on_ack_(refusal);
    return false;
  }

  void answer(Ack ack) {
    std::tie(ack.term, ack.sequence) = *last_;
    in_step_ = applier_->in_step();
    on_ack_(ack);
  }

  std::unique_ptr<Applier> applier_;
  OnAck on_ack_;
  std::uint64_t highest_term_ = 0;
  /// The term and number of the last update taken.
  std::optional<std::pair<std::uint64_t, std::uint64_t>> last_;

  std::mutex mutex_;
  std::vector<std::string> inbox_;
  net::Descriptor wake_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> in_step_ = false;
  std::thread thread_;
};

Result<std::unique_ptr<Agent>> Agent::start(Options options, OnAck on_ack) {
  net::Descriptor wake(::eventfd(0, EFD_CLOEXEC));
  if (!wake) return net::fail_system("make", "an event descriptor");
  auto applier = Applier::open(std::move(options));
  if (!applier) return fail(applier.error());
  return std::unique_ptr<Agent>(
      new Agent(std::make_unique<Loop>(std::move(*applier), std::move(wake), std::move(on_ack))));
}

Agent::Agent(std::unique_ptr<Loop> loop) : loop_(std::move(loop)) {}
Agent::~Agent() = default;

void Agent::submit(std::string bytes) { loop_->submit(std::move(bytes)); }
bool Agent::in_step() const { return loop_->in_step(); }

}  // namespace tactile::agent

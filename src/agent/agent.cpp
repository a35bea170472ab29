#include "agent/agent.hpp"

#include <mimalloc.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <array>
#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

#include "agent/applier.hpp"
#include "agent/fence.hpp"

namespace tactile::agent {

/// The agent's thread: puts updates in order, and gives the Applier its turns.
class Agent::Loop {
 public:
  Loop(std::unique_ptr<Applier> applier, Fence fence, net::Descriptor wake, OnAck on_ack)
      : applier_(std::move(applier)),
        fence_(std::move(fence)),
        on_ack_(std::move(on_ack)),
        wake_(std::move(wake)),
        thread_([this] { run(); }) {}

  ~Loop() {
    stopping_ = true;
    ::eventfd_write(wake_.get(), 1);
    thread_.join();
  }

  void submit(std::string bytes, Sender sender) {
    {
      const std::lock_guard lock(mutex_);
      inbox_.emplace_back(std::move(bytes), sender);
    }
    ::eventfd_write(wake_.get(), 1);
  }

  [[nodiscard]] bool in_step() const { return in_step_ && !applier_->is_down(); }

 private:
  using Inbox = std::vector<std::pair<std::string, Sender>>;
  /// An update that was admitted.
  struct Taken {
    Sender sender;
    std::uint64_t term;
    std::uint64_t sequence;
    bool operator==(const Taken&) const = default;
  };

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
    Inbox messages;
    {
      const std::lock_guard lock(mutex_);
      messages.swap(inbox_);
    }
    std::optional<Update> merged;
    for (auto& [bytes, sender] : messages) {
      auto update = decode_update(std::exchange(bytes, {}));
      if (!update) {
        on_ack_({.outcome = Ack::Outcome::refused, .reason = update.error().message}, sender);
      } else if (admit(*update, sender)) {
        if (merged && !update->snapshot) {
          merge(merged->files, std::move(update->files));
          merged->paced |= update->paced;
        } else {
          merged = std::move(*update);
        }
      }
    }
    if (!merged) return;
    const bool snapshot = merged->snapshot;
    if (auto ack = applier_->apply(*std::move(merged))) answer(*std::move(ack));
    // A snapshot takes several times the memory that stays in use.
    if (snapshot) ::mi_collect(true);
  }

  bool admit(const Update& update, Sender sender) {
    Ack refusal{.term = update.term, .sequence = update.sequence, .outcome = Ack::Outcome::need_snapshot};
    if (const auto current = fence_.pass(update.term); !current) {
      refusal.outcome = Ack::Outcome::refused;
      refusal.reason = current.error().message;
    } else if (update.snapshot || last_ == Taken{sender, update.term, update.sequence - 1}) {
      last_ = {sender, update.term, update.sequence};
      return true;
    }
    on_ack_(refusal, sender);
    return false;
  }

  void answer(Ack ack) {
    ack.term = last_->term;
    ack.sequence = last_->sequence;
    in_step_ = applier_->in_step();
    on_ack_(ack, last_->sender);
  }

  std::unique_ptr<Applier> applier_;
  Fence fence_;
  OnAck on_ack_;
  std::optional<Taken> last_;

  std::mutex mutex_;
  Inbox inbox_;
  net::Descriptor wake_;
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> in_step_ = false;
  std::thread thread_;
};

Result<std::unique_ptr<Agent>> Agent::start(const Options& options, OnAck on_ack) {
  net::Descriptor wake(::eventfd(0, EFD_CLOEXEC));
  if (!wake) return net::fail_system("make", "an event descriptor");
  auto applier = Applier::open(options);
  if (!applier) return fail(applier.error());
  Fence fence = options.keeps_term ? Fence(options.directory) : Fence();
  return std::unique_ptr<Agent>(new Agent(
      std::make_unique<Loop>(std::move(*applier), std::move(fence), std::move(wake), std::move(on_ack))));
}

Agent::Agent(std::unique_ptr<Loop> loop) : loop_(std::move(loop)) {}
Agent::~Agent() = default;

void Agent::submit(std::string bytes, Sender sender) { loop_->submit(std::move(bytes), sender); }
bool Agent::in_step() const { return loop_->in_step(); }

}  // namespace tactile::agent

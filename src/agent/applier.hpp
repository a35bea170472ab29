#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>

#include "agent/agent.hpp"
#include "agent/directory.hpp"
#include "agent/drift_watch.hpp"
#include "agent/supervisor.hpp"
#include "agent/worker.hpp"
#include "haproxy/model.hpp"

namespace tactile::agent {

/// Brings HAProxy and its files to the text that it is given. Blocks; one thread at a time.
///
/// Between calls, the model holds the last good text, and a change that failed or waits is kept aside.
/// The Acks that it returns have no term or number.
class Applier {
 public:
  static Result<std::unique_ptr<Applier>> open(Options options);

  /// None if the update has to wait for its reload; `maintain` or a later update then answers for it.
  std::optional<Ack> apply(Update update);
  /// Does what is due: removals, writing, and watching over HAProxy. Returns an Ack if it had HAProxy load
  /// the text.
  std::optional<Ack> maintain();
  [[nodiscard]] Clock::time_point next_due() const;
  /// Becomes readable when the worker hangs up; then call `reconnect`. Negative if there is none.
  [[nodiscard]] int worker_descriptor() const { return worker_ ? worker_->runtime().descriptor() : -1; }
  void reconnect();
  void stop();

  [[nodiscard]] bool in_step() const { return worker_ && accepted_any_; }
  /// Known in the middle of a call, which may last as long as a start does. Any thread.
  [[nodiscard]] bool is_down() const { return down_; }

 private:
  /// A reload that failed for an address makes HAProxy refuse connections for seconds, so it isn't repeated.
  struct BindFailure {
    haproxy::Refusal refusal;
    Clock::time_point until;
  };

  Applier(Options options, Directory directory);
  void adopt();
  std::optional<Ack> settle(bool may_wait);
  /// None if a reload has to wait.
  Result<std::optional<Ack>> take_effect(bool may_wait);
  Result<Ack> load(std::string reason);
  std::unexpected<Error> refuse(std::string_view action, const std::vector<std::string>& alerts);
  Result<> connect(bool starts);
  void set_aside();
  void fall_back();
  void inspect();
  void lose_worker(const std::string& reason);
  void save();
  void save_later();
  void watch_workers();
  Result<> refuse_known_bind_failures();

  Options options_;
  Directory directory_;
  std::optional<Supervisor> supervisor_;
  haproxy::Model model_{haproxy::Model::KeyPairs::trust};
  /// From the model's text to the one that failed, or that waits for `reload_at_`.
  std::optional<FileDelta> aside_;
  /// What the next failure's Ack says of its cause.
  bool bad_text_ = false;
  haproxy::Refusals refusals_;
  std::vector<BindFailure> bind_failures_;
  bool has_good_text_ = false;
  bool accepted_any_ = false;
  std::atomic<bool> down_ = false;

  /// None while it isn't known what HAProxy runs, for `unknown_because_`.
  std::optional<Worker> worker_;
  std::string unknown_because_{haproxy::kFirstConfiguration};
  std::size_t old_workers_ = 0;

  Clock::time_point save_at_ = Clock::time_point::max();
  /// When to look at the workers, or without one, to try again.
  Clock::time_point watch_at_ = Clock::time_point::max();
  std::chrono::milliseconds retry_delay_{0};
  /// Before this, a reload that the controller hasn't paced has to wait.
  Clock::time_point reload_opens_at_;
  Clock::time_point reload_at_ = Clock::time_point::max();
  DriftWatch drift_;
};

}  // namespace tactile::agent

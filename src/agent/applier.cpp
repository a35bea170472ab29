#include "agent/applier.hpp"

#include <thread>

#include "core/log.hpp"
#include "haproxy/alerts.hpp"

namespace tactile::agent {
namespace {

using std::chrono::milliseconds;
using Outcome = Ack::Outcome;

constexpr milliseconds kWatchInterval{1000};
constexpr milliseconds kProbeInterval{2};
constexpr milliseconds kMasterTimeout{500};
constexpr milliseconds kShortestRetry{25};
constexpr milliseconds kLongestRetry{5000};
constexpr std::chrono::seconds kStartTimeout{120};
constexpr std::chrono::seconds kReconnectTimeout{5};
constexpr std::chrono::minutes kBindFailureMemory{5};

/// A connection to the master's current worker. Just after a reload, the old one may still answer.
Result<haproxy::Runtime> connect_to_current(const std::filesystem::path& directory) {
  const auto workers = haproxy::list_workers(directory, kMasterTimeout);
  if (!workers) return fail(workers.error());
  auto runtime = haproxy::Runtime::connect(directory);
  if (runtime && runtime->pid() != workers->current) return fail("an old worker answers the runtime socket");
  return runtime;
}

/// Reloads a master in an unknown state. One of 3.4 that gets `reload` while its worker starts never
/// answers, so the worker has a while to answer first.
Result<haproxy::Words> reload_once_started(const std::filesystem::path& directory) {
  const auto deadline = Clock::now() + kReconnectTimeout;
  for (;; std::this_thread::sleep_for(kProbeInterval)) {
    if (auto workers = haproxy::list_workers(directory, kMasterTimeout); !workers)
      return fail(workers.error());
    if (haproxy::Runtime::connect(directory) || Clock::now() > deadline) return haproxy::reload(directory);
  }
}

}  // namespace

Applier::Applier(Options options, Directory directory)
    : options_(std::move(options)), directory_(std::move(directory)), drift_(options_.drift_interval) {
  if (options_.haproxy) supervisor_.emplace(*options_.haproxy, directory_.path());
}

Result<std::unique_ptr<Applier>> Applier::open(Options options) {
  auto directory = Directory::lock(options.directory);
  if (!directory) return fail(directory.error());
  auto files = directory->read();
  if (!files) return fail(files.error());
  std::unique_ptr<Applier> applier(new Applier(std::move(options), std::move(*directory)));
  applier->model_.apply(std::move(*files));
  applier->model_.commit();
  applier->adopt();
  return applier;
}

void Applier::adopt() {
  if (supervisor_ && !supervisor_->is_running()) return;
  auto runtime = connect_to_current(directory_.path());
  if (!runtime && !supervisor_) return;
  has_good_text_ = model_.faults().empty();
  unknown_because_ = "the HAProxy that was already running may differ from its files";
  if (!runtime || !has_good_text_) return;
  if (auto running = directory_.read_seal(runtime->pid())) {
    worker_.emplace(std::move(*runtime), std::move(*running), options_.grace_period);
    watch_at_ = Clock::now();
  }
}

std::optional<Ack> Applier::apply(Update update) {
  const bool may_wait = !update.snapshot && !update.paced;
  if (may_wait && reload_at_ != Clock::time_point::max()) {
    merge(*aside_, std::move(update.files));
    return std::nullopt;
  }
  if (update.snapshot) {
    aside_.reset();
    for (auto& [path, edit] : update.files) edit.reset = true;
    for (const auto& [path, chunks] : model_.files().files()) {
      update.files.try_emplace(path, FileEdit{.exists = false});
    }
  }
  if (aside_) {
    merge(*aside_, std::move(update.files));
  } else {
    aside_ = std::move(update.files);
  }
  return settle(may_wait);
}

/// Tries to bring HAProxy to the text with what is aside.
std::optional<Ack> Applier::settle(bool may_wait) {
  reload_at_ = Clock::time_point::max();
  bad_text_ = false;
  refusals_.clear();
  if (aside_) model_.apply(*std::exchange(aside_, std::nullopt));
  directory_.outdate(model_.undo());

  auto outcome = take_effect(may_wait);
  if (outcome && !*outcome) {
    set_aside();
    reload_at_ = reload_opens_at_;
    return std::nullopt;
  }
  Ack ack;
  if (outcome) {
    ack = **std::move(outcome);
    model_.commit();
    has_good_text_ = accepted_any_ = true;
    save_later();
    // The files were just written, so all that is left is the seal.
    if (ack.outcome != Outcome::applied) save_at_ = Clock::now();
  } else {
    ack = {.outcome = Outcome::failed,
           .reason = outcome.error().message,
           .bad_text = bad_text_,
           .refusals = refusals_};
    fall_back();
  }
  if (worker_) {
    ack.haproxy_version = worker_->runtime().version().to_string();
  } else {
    retry_delay_ = std::clamp(2 * retry_delay_, kShortestRetry, kLongestRetry);
    watch_at_ = Clock::now() + retry_delay_;
  }
  ack.old_workers = old_workers_;
  return ack;
}

Result<std::optional<Ack>> Applier::take_effect(bool may_wait) {
  if (const auto faults = model_.faults(); !faults.empty()) {
    bad_text_ = true;
    return fail("the text has a fault: {}", faults.front().message);
  }
  if (!worker_) return load(unknown_because_);
  haproxy::Plan plan = haproxy::plan(model_, worker_->running(), worker_->runtime().version());
  if (!plan.reload_reason.empty()) {
    if (may_wait && Clock::now() < reload_opens_at_) return std::nullopt;
    auto loaded = load(plan.reload_reason);
    reload_opens_at_ = Clock::now() + options_.reload_interval;
    return loaded;
  }

  Ack ack{.outcome = Outcome::applied};
  for (const haproxy::Batch& batch : plan.batches) ack.commands += batch.size();
  if (ack.commands > 0) {
    if (auto broken = directory_.break_seal(); !broken) return fail(broken.error());
  }
  if (auto followed = worker_->follow(std::move(plan)); !followed) {
    lose_worker(followed.error().message);
    return load(unknown_because_);
  }
  return ack;
}

Result<> Applier::refuse_known_bind_failures() {
  std::erase_if(bind_failures_, [](const BindFailure& failure) { return failure.until < Clock::now(); });
  for (const BindFailure& failure : bind_failures_) {
    if (failure.refusal.in(model_.files())) refusals_.push_back(failure.refusal);
  }
  if (refusals_.empty()) return {};
  return fail("HAProxy refused to reload: {:.2000}", refusals_.front().message);
}

/// Has HAProxy load the model's text. If it refuses, `worker_` stays as it was.
Result<Ack> Applier::load(std::string reason) {
  // With no worker, there is no traffic to disturb.
  if (auto known = worker_ ? refuse_known_bind_failures() : Result<>(); !known) return fail(known.error());
  if (auto broken = directory_.break_seal(); !broken) return fail(broken.error());
  directory_.outdate_tampered();
  if (auto written = directory_.write(model_.files()); !written) return fail(written.error());

  bool starts = supervisor_ && !supervisor_->is_running();
  // A worker that is stalled can't hand over its listeners, and the connections in their queues would be
  // reset.
  if (worker_) {
    if (const auto answer = worker_->ask({{"show version"}}); !answer) lose_worker(answer.error().message);
  }
  Result<haproxy::Words> refusal;
  if (!starts) refusal = (worker_ ? haproxy::reload : reload_once_started)(directory_.path());
  if (!refusal) {
    lose_worker(refusal.error().message);
    // A master whose worker has died takes a moment to follow it.
    starts = supervisor_ && !supervisor_->is_running(kMasterTimeout);
    if (!starts) return fail(refusal.error());
  } else if (!refusal->empty()) {
    auto failure = refuse("reload", *refusal);
    for (const haproxy::Refusal& line : refusals_) {
      if (!bad_text_) bind_failures_.push_back({line, Clock::now() + kBindFailureMemory});
    }
    return failure;
  }
  if (starts) {
    down_ = true;
    if (auto started = supervisor_->start(); !started) return fail(started.error());
  }
  Ack ack{.outcome = starts ? Outcome::started : Outcome::reloaded, .reason = std::move(reason)};
  if (auto connected = connect(starts); !connected) return fail(connected.error());
  return ack;
}

std::unexpected<Error> Applier::refuse(std::string_view action, const std::vector<std::string>& alerts) {
  const std::string reason = haproxy::join(alerts, ' ');
  // An address may come free.
  bad_text_ = !haproxy::contains(reason, "cannot bind");
  refusals_ = haproxy::refusals_of(haproxy::locate(model_.files(), alerts), model_.files());
  return fail("HAProxy refused to {}: {:.2000}", action, reason);
}

Result<> Applier::connect(bool starts) {
  worker_.reset();
  const auto began = Clock::now();
  const auto deadline = began + (starts ? kStartTimeout : kReconnectTimeout);
  // HAProxy gives no sign of when its sockets are ready.
  for (;; std::this_thread::sleep_for(kProbeInterval)) {
    auto runtime = connect_to_current(directory_.path());
    if (runtime) {
      worker_.emplace(std::move(*runtime), haproxy::freshly_loaded(model_), options_.grace_period);
      down_ = false;
      retry_delay_ = {};
      watch_workers();
      return {};
    }
    if (supervisor_ && !supervisor_->is_running()) {
      const auto alerts = supervisor_->repeat_failed_start(kReconnectTimeout + (Clock::now() - began));
      if (!alerts.empty()) return refuse("start", alerts);
      return fail("HAProxy exited as it started; its alerts are on standard error");
    }
    if (Clock::now() > deadline) return fail(runtime.error());
  }
}

void Applier::set_aside() {
  aside_ = model_.changes();
  directory_.outdate(model_.undo());
  model_.revert();
}

void Applier::fall_back() {
  set_aside();
  // With nothing to go back to, the files stay for whoever starts HAProxy.
  if (!has_good_text_) return;
  if (!worker_) {
    const auto loaded = load(unknown_because_);
    if (!loaded) log::error("HAProxy did not load the last good files", {{"error", loaded.error().message}});
  }
  save();
}

void Applier::lose_worker(const std::string& reason) {
  if (!worker_) return;
  worker_.reset();
  unknown_because_ = reason;
  watch_at_ = accepted_any_ || aside_ ? Clock::now() : Clock::time_point::max();
}

void Applier::reconnect() {
  auto runtime = haproxy::Runtime::connect(directory_.path());
  if (runtime && runtime->pid() == worker_->runtime().pid()) return worker_->reconnect(std::move(*runtime));
  lose_worker("HAProxy's worker went away");
}

void Applier::save_later() { save_at_ = std::min(save_at_, Clock::now() + options_.write_delay); }

void Applier::save() {
  save_at_ = Clock::time_point::max();
  auto saved = directory_.write(model_.files());
  if (saved && worker_) saved = directory_.seal(worker_->runtime().pid(), worker_->running());
  if (saved) return;
  log::error("cannot save HAProxy's files", {{"error", saved.error().message}});
  save_at_ = Clock::now() + kLongestRetry;
}

void Applier::watch_workers() {
  watch_at_ = Clock::now() + kWatchInterval;
  const auto workers = haproxy::list_workers(directory_.path(), kMasterTimeout);
  if (!workers) return;
  if (workers->current != worker_->runtime().pid()) return lose_worker("something else reloaded HAProxy");
  old_workers_ = workers->old.size();
  for (auto oldest = workers->old.begin(); supervisor_ && old_workers_ > options_.max_old_workers; ++oldest) {
    log::warn("ending an old HAProxy worker with its connections",
              {{"pid", *oldest}, {"old_workers", old_workers_}});
    Supervisor::end_worker(*oldest);
    --old_workers_;
  }
}

void Applier::inspect() {
  if (drift_.between_rounds() && directory_.outdate_tampered()) {
    log::warn("something else changed HAProxy's files; writing them again");
    save();
  }
  const auto drift = drift_.step(model_, *worker_);
  if (!drift) lose_worker(drift.error().message);
}

Clock::time_point Applier::next_due() const {
  const auto due = std::min({save_at_, watch_at_, reload_at_});
  return in_step() ? std::min({due, worker_->next_removal(), drift_.due()})
                   : std::min(due, worker_ ? worker_->next_removal() : due);
}

std::optional<Ack> Applier::maintain() {
  const auto now = Clock::now();
  if (now >= reload_at_) return settle(false);
  if (worker_ && now >= worker_->next_removal()) {
    auto removed = directory_.break_seal();
    if (removed) removed = worker_->remove_leftovers(now);
    if (!removed) lose_worker(removed.error().message);
    save_later();
  } else if (now >= save_at_) {
    save();
  } else if (now >= watch_at_ && worker_) {
    watch_workers();
  } else if (now >= watch_at_) {
    const bool awaited = reload_at_ != Clock::time_point::max();
    auto ack = settle(false);
    if (awaited || ack->outcome != Outcome::failed) return ack;
    if (!worker_) log::warn("HAProxy is not in step", {{"error", ack->reason}});
  } else if (in_step() && now >= drift_.due()) {
    inspect();
  }
  return std::nullopt;
}

void Applier::stop() {
  if (has_good_text_) save();
  worker_.reset();
  if (supervisor_) supervisor_->stop(options_.stop_timeout);
}

}  // namespace tactile::agent

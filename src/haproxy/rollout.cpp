#include "haproxy/rollout.hpp"

#include "haproxy/model.hpp"
#include "haproxy/planner.hpp"
#include "haproxy/shipped.hpp"
#include "haproxy/slice.hpp"

namespace tactile::haproxy {
namespace {

using std::chrono::milliseconds;
using TimePoint = Rollout::TimePoint;

constexpr milliseconds kLongestWait = std::chrono::seconds(5);

/// A minute for each MiB, from one to ten. So audits take about the same share of a core at any size.
milliseconds audit_interval(const FileSet& files) {
  constexpr std::int64_t kMib = 1 << 20;
  std::int64_t bytes = 0;
  for (const auto& [path, chunks] : files.files()) {
    for (const auto& [key, text] : chunks) bytes += std::ssize(text.view());
  }
  return milliseconds(std::chrono::minutes(std::clamp(bytes, kMib, 10 * kMib))) / kMib;
}

/// Spaces out the changes that need a reload or a check.
class Pacer {
 public:
  explicit Pacer(milliseconds base) : base_(base), wait_(base) {}

  /// Such a change begins to wait.
  void arrive(TimePoint now) { in_burst_ = last_ && now < *last_ + wait_ + base_; }
  void release(TimePoint now) {
    wait_ = in_burst_ ? std::max(base_, std::min(2 * wait_, kLongestWait)) : base_;
    last_ = now;
    failures_ = 0;
  }
  /// One mended check follows at once, but checks that keep failing don't run back to back.
  void fail(TimePoint now, bool without_verdict) {
    if (without_verdict || ++failures_ > 1) retry_at_ = now + (without_verdict ? kLongestWait : base_);
  }
  [[nodiscard]] TimePoint opens_at() const { return last_ ? std::max(*last_ + wait_, retry_at_) : retry_at_; }

 private:
  milliseconds base_;
  milliseconds wait_;
  std::optional<TimePoint> last_;
  TimePoint retry_at_ = TimePoint::min();
  bool in_burst_ = false;
  int failures_ = 0;
};

}  // namespace

/// The text has up to three versions: shipped; that plus `held_`, which is `staged_`'s last commit; staged.
class Rollout::State {
 public:
  State(Version version, milliseconds debounce_interval) : version_(version), pacer_(debounce_interval) {}

  Faults stage(const FileDelta& delta) {
    if (trial_) remember_originals(delta);
    Model::Applied applied = staged_.apply(delta);
    if (trial_) {
      trial_->servers.merge(applied.servers);
    } else if (applied.changed) {
      ++revision_;
      unfollowed_.merge(applied.servers);
    }
    Faults faults = staged_.faults();
    faulty_ = !faults.empty();
    return faults;
  }

  Step next(TimePoint now) {
    if (gate_ == Gate::failed || gate_ == Gate::undecided) {
      pacer_.fail(now, gate_ == Gate::undecided);
      gate_ = Gate::waiting;
    }
    Step step;
    if (faulty_ || refused_revision_ == revision_) return step;

    FileDelta delta;
    const bool passed = gate_ == Gate::passed;
    if (passed) step.reload_reason = release_held(now, delta);
    const auto is_due = [&] { return now >= pacer_.opens_at(); };
    // A change that waits is planned again only when it is due, so that the next ones cost their own size.
    if (gate_ == Gate::open || (gate_ == Gate::waiting && !must_check_ && is_due())) try_runtime(now, delta);
    if (gate_ != Gate::open && started_) {
      if (!shipped_) shipped_.emplace(staged_.files_before(), version_);
      merge(delta, shipped_->follow_servers(staged_, unfollowed_));
    }
    unfollowed_.clear();
    if (!delta.empty()) {
      step.ship = std::move(delta);
      audit_needed_ |= !passed || revision_ != passed_revision_;
    }

    if (gate_ == Gate::waiting && is_due()) {
      step.check = start_check();
    } else if (gate_ == Gate::waiting) {
      step.wake_at = pacer_.opens_at();
    } else if (gate_ == Gate::open && (audit_needed_ || shipped_) && !audit_.job) {
      audit_or_wait(now, step);
    }
    return step;
  }

  void checked(const CheckJob& job, const Result<Faults>& verdict) {
    const bool gates = job == gating_.job;
    const std::uint64_t revision = std::exchange(gates ? gating_ : audit_, {}).revision;
    if (!verdict) {
      if (gates) gate_ = Gate::undecided;
      audit_needed_ |= !gates;
    } else if (verdict->empty()) {
      if (!gates) return;
      gate_ = Gate::passed;
      passed_revision_ = revision;
    } else if (gates || gate_ == Gate::open || gate_ == Gate::waiting) {
      gate_ = Gate::failed;
      must_check_ = true;
      refused_revision_ = revision;
    }
  }

  void begin_trial() { trial_ = {.was_committed = staged_.undo().empty()}; }

  [[nodiscard]] CheckJob trial_check() const {
    if (trial_->originals.empty()) return nullptr;
    // What the newest HAProxy would take unchecked is valid for an older one too, though it reloads for it.
    const Plan planned = plan(staged_, {}, std::max(version_, Version{3, 4}));
    if (!planned.needs_check && planned.reload_reason.empty()) return nullptr;
    return std::make_shared<const FileSet>(slice_of_changes(staged_));
  }

  bool end_trial() {
    Trial trial = *std::exchange(trial_, std::nullopt);
    const bool same = std::ranges::all_of(trial.originals, [&](const auto& original) {
      return text_at(original.first.first, original.first.second) == original.second;
    });
    if (same && trial.was_committed) staged_.commit();
    if (same) return true;
    ++revision_;
    unfollowed_.merge(trial.servers);
    return false;
  }

  void doubt() {
    audit_needed_ = started_;
    audit_at_ = TimePoint::min();
  }

  [[nodiscard]] bool settled() const { return gate_ == Gate::open && staged_.undo().empty(); }
  [[nodiscard]] FileSet shipped() const {
    if (shipped_) return shipped_->files();
    return started_ ? staged_.files_before() : FileSet();
  }
  [[nodiscard]] const Model& staged() const { return staged_; }

 private:
  /// `failed` and `undecided` last until `next` learns the time.
  enum class Gate : std::uint8_t { open, waiting, checking, passed, failed, undecided };
  struct Check {
    CheckJob job;
    std::uint64_t revision = 0;
  };

  struct Trial {
    bool was_committed = false;
    /// The text of each chunk that it has touched, by path and key.
    std::map<std::pair<std::string, SharedText>, std::string> originals;
    std::set<ServerId> servers;
  };

  std::string release_held(TimePoint now, FileDelta& delta) {
    delta = std::exchange(held_, {});
    std::string reason = started_ ? shipped_->advance(delta, false) : std::string(kFirstConfiguration);
    // The first configuration starts HAProxy, which is no reload.
    if (std::exchange(started_, true)) pacer_.release(now);
    gate_ = Gate::open;
    must_check_ = audit_needed_ = false;
    audit_at_ = now + audit_interval(staged_.files());
    // The checked text has the servers of when the check began.
    for (const auto& [server, before] : staged_.config().before().servers) unfollowed_.insert(server);
    return reason;
  }

  void try_runtime(TimePoint now, FileDelta& delta) {
    const Plan planned = staged_.undo().empty() ? Plan() : plan(staged_, {}, version_);
    if (planned.needs_check || !planned.reload_reason.empty()) {
      if (std::exchange(gate_, Gate::waiting) == Gate::open) pacer_.arrive(now);
      return;
    }
    FileDelta changes = take_changes();
    if (shipped_) shipped_->advance(changes, true);
    merge(delta, std::move(changes));
    gate_ = Gate::open;
  }

  FileDelta take_changes() {
    FileDelta changes = staged_.changes();
    staged_.commit();
    return changes;
  }

  CheckJob start_check() {
    merge(held_, take_changes());
    gate_ = Gate::checking;
    must_check_ = true;
    gating_ = {std::make_shared<const FileSet>(staged_.files()), revision_};
    return gating_.job;
  }

  void audit_or_wait(TimePoint now, Step& step) {
    if (now < audit_at_) {
      step.wake_at = audit_at_;
      return;
    }
    shipped_.reset();
    if (!std::exchange(audit_needed_, false)) return;
    audit_at_ = now + audit_interval(staged_.files());
    audit_ = {std::make_shared<const FileSet>(staged_.files()), revision_};
    step.check = audit_.job;
  }

  [[nodiscard]] std::string text_at(const std::string& path, const SharedText& key) const {
    const auto chunk = staged_.chunks(path).find(key);
    return chunk == staged_.chunks(path).end() ? "" : std::string(chunk->second);
  }

  void remember_originals(const FileDelta& delta) {
    for (const auto& [path, edit] : delta) {
      for (const auto& [key, text] : edit.chunks)
        trial_->originals.try_emplace({path, key}, text_at(path, key));
      if (!edit.reset && edit.exists) continue;
      for (const auto& [key, text] : staged_.chunks(path)) trial_->originals.try_emplace({path, key}, text);
    }
  }

  Version version_;
  Model staged_;
  /// Counts the deltas that changed the staged text.
  std::uint64_t revision_ = 0;
  bool faulty_ = false;
  std::optional<std::uint64_t> refused_revision_;
  std::uint64_t passed_revision_ = 0;
  FileDelta held_;
  /// As large as `staged_`, so it is made when a change is held back, and dropped when an audit would be due.
  std::optional<Shipped> shipped_;
  /// Servers whose staged lines `shipped_` has yet to see.
  std::set<ServerId> unfollowed_;

  std::optional<Trial> trial_;

  Gate gate_ = Gate::open;
  Check gating_;
  /// Only a check that passes opens the gate again.
  bool must_check_ = false;
  bool started_ = false;
  Pacer pacer_;

  /// The check behind what shipped without one.
  Check audit_;
  bool audit_needed_ = false;
  TimePoint audit_at_;
};

Rollout::Rollout(Version version, milliseconds debounce_interval)
    : state_(std::make_unique<State>(version, debounce_interval)) {}
Rollout::~Rollout() = default;

Faults Rollout::stage(const FileDelta& delta) { return state_->stage(delta); }
Rollout::Step Rollout::next(TimePoint now) { return state_->next(now); }
void Rollout::checked(const CheckJob& job, const Result<Faults>& verdict) { state_->checked(job, verdict); }
void Rollout::begin_trial() { state_->begin_trial(); }
Rollout::CheckJob Rollout::trial_check() const { return state_->trial_check(); }
bool Rollout::end_trial() { return state_->end_trial(); }
void Rollout::doubt() { state_->doubt(); }
bool Rollout::settled() const { return state_->settled(); }
FileSet Rollout::shipped() const { return state_->shipped(); }
const FileSet& Rollout::staged() const { return state_->staged().files(); }
std::uint64_t Rollout::bytes_parsed() const { return state_->staged().bytes_parsed(); }

}  // namespace tactile::haproxy

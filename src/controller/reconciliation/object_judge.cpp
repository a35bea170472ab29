#include "controller/reconciliation/object_judge.hpp"

#include "haproxy/checker.hpp"

namespace tactile::controller {
namespace {

constexpr std::size_t kMostChecksWaiting = 64;
constexpr auto kCheckTimeout = std::chrono::seconds(5);

kube::Verdict verdict_on(const pipeline::Trial& trial) {
  if (!trial.obstacle.empty()) return admit_unchecked(trial.obstacle);
  kube::Verdict verdict{.warnings = {trial.warnings.begin(), trial.warnings.end()}};
  // The other object's error is not this tenant's to see.
  if (trial.stops_others)
    verdict.warnings.emplace_back(
        "this brings out an error in another object, which will hold up all changes");
  if (trial.fault && trial.was_rejected) {
    // It may be one step of a repair, and it makes nothing worse.
    verdict.warnings.push_back("it stays set aside: " + trial.fault->to_string());
  } else if (trial.fault) {
    return kube::Verdict::deny("{}", trial.fault->to_string());
  }
  return verdict;
}

}  // namespace

ObjectJudge::ObjectJudge(Context& context, pipeline::Pipeline& pipeline, std::string haproxy)
    : Component(context), pipeline_(pipeline), haproxy_(std::move(haproxy)) {
  on<AdmissionRequestedEvent>([this](const auto& event) {
    if (event.data.generation == bus().scope()) enqueue({event.data, event.correlation});
  });
}

void ObjectJudge::enqueue(Case waiting) {
  cases_.push_back(std::move(waiting));
  if (cases_.size() == 1) context().post([this] { take_turn(); });
}

void ObjectJudge::take_turn() {
  // Otherwise the rest of the cycle is already in the loop's queue.
  if (pipeline_.between_cycles()) {
    if (net::Clock::now() < cases_.front().request.deadline) judge(cases_.front());
    cases_.pop_front();
  }
  if (!cases_.empty()) context().post([this] { take_turn(); });
}

void ObjectJudge::judge(const Case& next) {
  const pipeline::Trial trial =
      pipeline_.try_object(next.request.resource, next.request.object, next.refusals);
  if (!trial.check) return decide(next.id, verdict_on(trial));
  if (checks_waiting_ == kMostChecksWaiting)
    return decide(next.id, admit_unchecked("too many checks are waiting"));
  check(next, trial);
}

void ObjectJudge::check(const Case& next, const pipeline::Trial& trial) {
  ++checks_waiting_;
  checker_.loop().post([this, next, trial] {
    const auto faults = haproxy::check(haproxy_, *trial.check, kCheckTimeout);
    context().post([this, next, trial, faults] {
      --checks_waiting_;
      if (faults && faults->empty()) return decide(next.id, verdict_on(trial));
      const haproxy::Refusals refusals = faults ? refusals_of(*faults, *trial.check) : haproxy::Refusals();
      if (refusals.empty()) return decide(next.id, admit_unchecked("`haproxy -c` gave no usable answer"));
      enqueue({next.request, next.id, refusals});
    });
  });
}

}  // namespace tactile::controller

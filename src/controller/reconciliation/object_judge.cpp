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
    if (event.data.generation == bus().scope()) judge(event.data, event.correlation);
  });
}

void ObjectJudge::judge(const AdmissionRequestedEvent& request, CorrelationId id,
                        const haproxy::Refusals& refusals) {
  // The rest of the cycle is already in the queue.
  if (!pipeline_.between_cycles())
    return context().post([this, request, id, refusals] { judge(request, id, refusals); });
  const pipeline::Trial trial = pipeline_.try_object(request.resource, request.object, refusals);
  if (!trial.check) return decide(id, verdict_on(trial));
  if (checks_waiting_ == kMostChecksWaiting)
    return decide(id, admit_unchecked("too many checks are waiting"));
  check(request, id, trial);
}

void ObjectJudge::check(const AdmissionRequestedEvent& request, CorrelationId id,
                        const pipeline::Trial& trial) {
  ++checks_waiting_;
  checker_.loop().post([this, request, id, trial] {
    const auto faults = haproxy::check(haproxy_, *trial.check, kCheckTimeout);
    context().post([this, request, id, trial, faults] {
      --checks_waiting_;
      if (faults && faults->empty()) return decide(id, verdict_on(trial));
      const haproxy::Refusals refusals = faults ? refusals_of(*faults, *trial.check) : haproxy::Refusals();
      if (refusals.empty()) return decide(id, admit_unchecked("`haproxy -c` gave no usable answer"));
      judge(request, id, refusals);
    });
  });
}

}  // namespace tactile::controller

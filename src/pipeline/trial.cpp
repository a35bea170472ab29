#include "pipeline/pipeline.hpp"

namespace tactile::pipeline {

Result<> Pipeline::uphold_verdicts(const std::optional<render::ObjectRef>& except) {
  // Setting one aside may uncover the line of the next.
  for (std::size_t round = 0; round <= verdicts_.size(); ++round) {
    haproxy::Refusals reopened;
    for (const auto& [ref, refusal] : verdicts_) {
      if (ref != except && refusal.in(rollout_.staged())) reopened.push_back(refusal);
    }
    if (reopened.empty()) break;
    if (auto blamed = blame(reopened); !blamed) return blamed;
  }
  return {};
}

Result<> Pipeline::switch_to(const render::ObjectRef& ref, const Value& object, bool is_trial) {
  renderer_->switch_to(ref, object, is_trial);
  if (auto staged = run_and_stage(); !staged) return staged;
  return uphold_verdicts(is_trial ? std::optional(ref) : std::nullopt);
}

// Guarded by Trials.LeaveNoTrace.
Trial Pipeline::try_object(const std::string& resource, const Value& object,
                           const haproxy::Refusals& refusals) {
  if (failing_) return {.obstacle = "another error is holding up all changes"};
  if (waiting_ || renderer_->has_stale_output())
    return {.obstacle = "a URL or an object is still being fetched"};

  const render::ObjectRef ref{resource, store::ObjectKey::of(object)};
  const Value before = renderer_->latest(ref);
  render::EffectChanges effects = std::exchange(effects_, {});
  // A verdict on an object that has been put back since would otherwise be passed again.
  std::erase_if(verdicts_,
                [&](const auto& verdict) { return !renderer_->effects_of(verdict.first).rejection; });
  Trial trial{.was_rejected = renderer_->effects_of(ref).rejection.has_value()};
  in_trial_ = true;
  rollout_.begin_trial();

  Result<> outcome = switch_to(ref, object, true);
  // A slice may fail where the whole wouldn't, so only a line of the object itself counts.
  for (auto refusal = refusals.begin(); outcome && refusal != refusals.end(); ++refusal) {
    if (auto blamed = blame({*refusal}); !blamed && culprit_ == ref) outcome = blamed;
  }
  if (outcome) {
    const render::Effects own = renderer_->effects_of(ref);
    trial.fault = own.rejection;
    trial.warnings = own.warnings;
    if (!trial.fault && refusals.empty()) trial.check = rollout_.trial_check();
  } else if (!culprit_ || culprit_ == ref) {
    trial.fault = outcome.error();
  } else {
    trial.stops_others = true;
  }

  failing_ = !switch_to(ref, before, false);
  in_trial_ = false;
  if (rollout_.end_trial()) effects_.clear();
  effects_.merge(effects);
  return trial;
}

}  // namespace tactile::pipeline

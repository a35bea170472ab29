#include "pipeline/pipeline.hpp"

#include <algorithm>

namespace tactile::pipeline {

Pipeline::Pipeline(std::unique_ptr<render::Renderer> renderer, haproxy::Version version,
                   std::chrono::milliseconds debounce)
    : renderer_(std::move(renderer)), rollout_(version, debounce) {}

Result<std::unique_ptr<Pipeline>, Errors> Pipeline::create(const config::Config& config,
                                                           haproxy::Version version,
                                                           render::Environment environment) {
  environment.haproxy_version = version.to_string();
  auto renderer = render::Renderer::create(config, environment);
  if (!renderer) return fail(std::move(renderer).error());
  return std::unique_ptr<Pipeline>(
      new Pipeline(*std::move(renderer), version, config.controller.debounce_interval));
}

Result<> Pipeline::render() {
  renderer_->keep_versions(!on_trial_.empty());
  auto rendered = or_without_new_content(run_templates(), &Pipeline::run_templates);
  mid_cycle_ = rendered.has_value();
  return rendered;
}

Result<> Pipeline::validate() {
  mid_cycle_ = false;
  return or_without_new_content(stage(), &Pipeline::run_and_stage);
}

Result<> Pipeline::checked(const haproxy::Rollout::CheckJob& job, const Result<haproxy::Faults>& verdict) {
  rollout_.checked(job, verdict);
  if (!verdict) return fail(verdict.error());
  if (verdict->empty()) return {};
  const haproxy::Refusals refusals = refusals_of(*verdict, *job);
  return or_without_new_content(refusals.empty() ? fail(Error{verdict->front().message}) : blame(refusals),
                                &Pipeline::run_and_stage);
}

Result<bool> Pipeline::refused(const haproxy::Refusals& refusals) {
  const auto is_staged = [&](const haproxy::Refusal& refusal) {
    return refusal.in(rollout_.staged()).has_value();
  };
  if (failing_ || std::ranges::none_of(refusals, is_staged)) return false;
  if (auto blamed = blame(refusals); !blamed) return fail(blamed.error());
  return true;
}

Result<> Pipeline::run_templates() {
  auto rendered = renderer_->render();
  if (!rendered) {
    culprit_ = renderer_->culprit();
    return fail(std::move(rendered).error());
  }
  waiting_ = rendered->waiting;
  merge(unstaged_, std::move(rendered->files));
  rendered->effects.merge(effects_);  // The newer entries win.
  effects_ = std::move(rendered->effects);
  return {};
}

Result<> Pipeline::stage() {
  // One fault at a time, since setting an object aside moves or mends other lines.
  while (!waiting_) {
    const haproxy::Faults faults = rollout_.stage(std::exchange(unstaged_, {}));
    if (faults.empty()) break;
    if (auto isolated = isolate(faults.front()); !isolated) return isolated;
  }
  return {};
}

Result<> Pipeline::run_and_stage() {
  if (auto rendered = run_templates(); !rendered) return rendered;
  return stage();
}

Result<> Pipeline::blame(const haproxy::Refusals& refusals) {
  // Lines can be traced only while the templates' output is the staged text.
  if (auto staged = run_and_stage(); !staged) return staged;
  for (const haproxy::Refusal& refusal : refusals) {
    const auto fault = refusal.in(rollout_.staged());
    if (!fault) continue;
    if (auto rejected = renderer_->reject(fault->line, fault->message); !rejected) {
      culprit_ = renderer_->culprit();
      if (&refusal == &refusals.front()) return rejected;
    } else if (!in_trial_) {
      verdicts_.insert_or_assign(*renderer_->culprit(), refusal);
    }
    if (auto staged = run_and_stage(); !staged) return staged;
  }
  return {};
}

Result<> Pipeline::isolate(const haproxy::Fault& fault) {
  if (auto rejected = renderer_->reject(fault.line, fault.message, fault.other); !rejected) {
    culprit_ = renderer_->culprit();
    return rejected;
  }
  return run_templates();
}

render::EffectChanges Pipeline::take_effects() {
  render::note_rejections(effects_, rejected_);
  for (const auto& [ref, effects] : effects_) {
    if (!effects.rejection) verdicts_.erase(ref);
  }
  return std::exchange(effects_, {});
}

}  // namespace tactile::pipeline

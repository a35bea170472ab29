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

void Pipeline::provide(const render::UrlRequest& request, render::UrlAnswer answer) {
  const render::UrlAnswer* present = renderer_->answer(request);
  if (present == nullptr) return;
  if (answer.body.is_undefined()) {
    if (!present->body.is_undefined()) return;
  } else if (std::ranges::none_of(on_trial_, [&](const auto& trial) { return trial.first == request; })) {
    on_trial_.emplace_back(request, *present);
  }
  renderer_->provide(request, std::move(answer));
}

void Pipeline::end_trials() {
  if (!waiting_) on_trial_.clear();
}

std::vector<std::pair<render::UrlRequest, Error>> Pipeline::take_refused_content() {
  return std::exchange(refused_content_, {});
}

Result<> Pipeline::or_without_new_content(Result<> outcome, Result<> (Pipeline::*retry)()) {
  while (!outcome && !on_trial_.empty()) {
    auto [request, last_good] = std::move(on_trial_.back());
    on_trial_.pop_back();
    if (last_good.body.is_undefined())
      last_good = {.error = "its content is invalid: " + outcome.error().to_string()};
    refused_content_.emplace_back(request, outcome.error());
    renderer_->provide(request, std::move(last_good));
    outcome = (this->*retry)();
  }
  return outcome;
}

Result<> Pipeline::render() { return or_without_new_content(run_templates(), &Pipeline::run_templates); }

Result<> Pipeline::validate() { return or_without_new_content(stage(), &Pipeline::run_and_stage); }

Result<> Pipeline::checked(const haproxy::Rollout::CheckJob& job, const Result<haproxy::Faults>& verdict) {
  const haproxy::Faults faults = rollout_.checked(job, verdict);
  if (!verdict) return fail(verdict.error());
  if (faults.empty()) return {};
  return or_without_new_content(blame(faults), &Pipeline::run_and_stage);
}

Result<> Pipeline::run_templates() {
  auto rendered = renderer_->render();
  if (!rendered) return fail(std::move(rendered).error());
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

Result<> Pipeline::blame(const haproxy::Faults& faults) {
  // Lines can be traced only while the templates' output is the staged text.
  if (auto rendered = run_templates(); !rendered) return rendered;
  if (unstaged_.empty()) {
    if (auto isolated = isolate(faults.front()); !isolated) return isolated;
  }
  return stage();
}

Result<> Pipeline::isolate(const haproxy::Fault& fault) {
  if (auto rejected = renderer_->reject(fault.line, fault.message, fault.other); !rejected) return rejected;
  return run_templates();
}

render::EffectChanges Pipeline::take_effects() { return std::exchange(effects_, {}); }

}  // namespace tactile::pipeline

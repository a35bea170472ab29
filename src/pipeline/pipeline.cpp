#include "pipeline/pipeline.hpp"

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
  auto rendered = renderer_->render();
  if (!rendered) return fail(std::move(rendered).error());
  merge(unstaged_, std::move(rendered->files));
  rendered->effects.merge(effects_);  // The newer entries win.
  effects_ = std::move(rendered->effects);
  return {};
}

Result<> Pipeline::validate() {
  // One fault at a time, since setting an object aside moves or mends other lines.
  while (true) {
    const haproxy::Faults faults = rollout_.stage(std::exchange(unstaged_, {}));
    if (faults.empty()) return {};
    if (auto isolated = isolate(faults.front()); !isolated) return isolated;
  }
}

Result<> Pipeline::checked(const haproxy::Rollout::CheckJob& job, const Result<haproxy::Faults>& verdict) {
  const haproxy::Faults faults = rollout_.checked(job, verdict);
  if (!verdict) return fail(verdict.error());
  if (faults.empty()) return {};
  // Lines can be traced only while the templates' output is the staged text.
  if (auto rendered = render(); !rendered) return rendered;
  if (unstaged_.empty()) {
    if (auto isolated = isolate(faults.front()); !isolated) return isolated;
  }
  return validate();
}

Result<> Pipeline::isolate(const haproxy::Fault& fault) {
  if (auto rejected = renderer_->reject(fault.line, fault.message, fault.other); !rejected) return rejected;
  return render();
}

render::EffectChanges Pipeline::take_effects() { return std::exchange(effects_, {}); }

}  // namespace tactile::pipeline

#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "config/config.hpp"
#include "haproxy/rollout.hpp"
#include "render/renderer.hpp"

namespace tactile::pipeline {

/// From watched objects to text that may ship: render, parse, and set aside the objects to blame for
/// what is refused. It does no I/O and reads no clock. One thread at a time.
///
/// A cycle is `renderer().update(...)`, `render()`, `validate()`, then `rollout().next(now)`.
class Pipeline {
 public:
  /// Fills in `environment.haproxy_version`.
  static Result<std::unique_ptr<Pipeline>, Errors> create(const config::Config& config,
                                                          haproxy::Version version,
                                                          render::Environment environment);

  /// Takes a URL's answer. An error never replaces content. New content is on trial until its text has
  /// shipped: if a cycle fails before that, the last good content comes back.
  void provide(const render::UrlRequest& request, render::UrlAnswer answer);
  /// To be called between cycles, once all the text has shipped.
  void end_trials();
  /// The content that failed its trial since the last call, and how.
  [[nodiscard]] std::vector<std::pair<render::UrlRequest, Error>> take_refused_content();

  /// Runs the templates that the updates touch. After a failure, what was staged before stands.
  Result<> render();
  /// Phase 1. Stages what was rendered, and renders again without each object that can be isolated.
  /// After a failure, nothing ships until a later cycle succeeds.
  Result<> validate();
  /// Phase 2: takes the verdict on a job from `rollout().next`. Succeeds if HAProxy accepted the files,
  /// or if the objects to blame were set aside and the rest is staged.
  Result<> checked(const haproxy::Rollout::CheckJob& job, const Result<haproxy::Faults>& verdict);

  /// The effects that changed since the last call. Take them after a cycle that succeeded.
  [[nodiscard]] render::EffectChanges take_effects();

  [[nodiscard]] render::Renderer& renderer() { return *renderer_; }
  [[nodiscard]] haproxy::Rollout& rollout() { return rollout_; }

 private:
  Pipeline(std::unique_ptr<render::Renderer> renderer, haproxy::Version version,
           std::chrono::milliseconds debounce);
  Result<> run_templates();
  Result<> stage();
  Result<> blame(const haproxy::Faults& faults);
  Result<> isolate(const haproxy::Fault& fault);
  /// Takes back the content on trial, the newest first, for as long as `outcome` and then `retry` fail.
  Result<> or_without_new_content(Result<> outcome, Result<> (Pipeline::*retry)());
  Result<> run_and_stage();

  std::unique_ptr<render::Renderer> renderer_;
  haproxy::Rollout rollout_;
  FileDelta unstaged_;
  render::EffectChanges effects_;
  /// There is no first output yet.
  bool waiting_ = true;
  /// Each with its last good answer.
  std::vector<std::pair<render::UrlRequest, render::UrlAnswer>> on_trial_;
  std::vector<std::pair<render::UrlRequest, Error>> refused_content_;
};

}  // namespace tactile::pipeline

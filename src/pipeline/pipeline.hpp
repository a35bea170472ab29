#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "config/config.hpp"
#include "haproxy/rollout.hpp"
#include "render/renderer.hpp"

namespace tactile::pipeline {

/// What an object would do to the output.
struct Trial {
  /// Why it wasn't tried; empty if it was.
  std::string obstacle;
  /// The object's own.
  std::optional<Error> fault;
  std::set<std::string> warnings;
  /// The object that it replaces was set aside.
  bool was_rejected = false;
  /// It would make the cycle fail, through another object's fault.
  bool stops_others = false;
  /// If set, only `haproxy::check` can tell. With its faults as refusals, try the object again.
  haproxy::Rollout::CheckJob check;
};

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
  /// if it makes a cycle fail or an object be set aside before that, the last good content comes back.
  void provide(const render::UrlRequest& request, render::UrlAnswer answer);
  /// To be called between cycles, once all the text has shipped. Returns the content that has passed.
  std::vector<std::pair<render::UrlRequest, Value>> end_trials();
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

  /// Sets aside the objects to blame for what a running HAProxy refused. Returns whether there were any, or
  /// fails if the templates themselves are to blame.
  Result<bool> refused(const haproxy::Refusals& refusals);

  /// Whether no cycle is between `render` and `validate`.
  [[nodiscard]] bool between_cycles() const { return !mid_cycle_; }
  /// Renders and parses with `object` in its resource, and takes it all back. Between cycles only.
  Trial try_object(const std::string& resource, const Value& object, const haproxy::Refusals& refusals = {});

  /// The effects that changed since the last call. Take them after a cycle that succeeded.
  [[nodiscard]] render::EffectChanges take_effects();

  [[nodiscard]] render::Renderer& renderer() { return *renderer_; }
  [[nodiscard]] haproxy::Rollout& rollout() { return rollout_; }

 private:
  Pipeline(std::unique_ptr<render::Renderer> renderer, haproxy::Version version,
           std::chrono::milliseconds debounce);
  Result<> run_templates();
  Result<> stage();
  /// Sets aside the objects behind those of the lines that are still staged. Only the first can fail it: the
  /// others may just follow from that one.
  Result<> blame(const haproxy::Refusals& refusals);
  /// Sets aside again the objects that HAProxy has refused and that a trial has reopened, but for `except`.
  Result<> uphold_verdicts(const std::optional<render::ObjectRef>& except);
  Result<> switch_to(const render::ObjectRef& ref, const Value& object, bool is_trial);
  Result<> isolate(const haproxy::Fault& fault);
  /// Takes back each content on trial, the newest first, without which `retry` does better than `outcome`.
  Result<> or_without_new_content(Result<> outcome, Result<> (Pipeline::*retry)());
  /// The cycle's error, or those of the objects that it has newly set aside.
  [[nodiscard]] Errors harm(const Result<>& outcome) const;
  Result<> run_and_stage();

  std::unique_ptr<render::Renderer> renderer_;
  haproxy::Rollout rollout_;
  FileDelta unstaged_;
  render::EffectChanges effects_;
  /// There is no first output yet.
  bool waiting_ = true;
  bool mid_cycle_ = false;
  /// The last cycle failed.
  bool failing_ = false;
  bool in_trial_ = false;
  /// The object of the last failure.
  std::optional<render::ObjectRef> culprit_;
  /// Why HAProxy had each of these set aside. Some may have been put back since.
  std::map<render::ObjectRef, haproxy::Refusal> verdicts_;
  /// As of the last `take_effects`.
  std::set<render::ObjectRef> rejected_;
  /// Each with its last good answer.
  std::vector<std::pair<render::UrlRequest, render::UrlAnswer>> on_trial_;
  std::vector<std::pair<render::UrlRequest, Error>> refused_content_;
};

}  // namespace tactile::pipeline

#pragma once

#include <functional>
#include <memory>

#include "controller/configuration/overrides.hpp"
#include "controller/generation.hpp"
#include "kube/admission.hpp"

namespace tactile::controller {

/// Judges proposed configurations, one at a time and on a thread of its own: by the validators, by their own
/// tests, and then by a generation that goes as far as text that may ship. That has a bus of its own, so
/// nothing hears of it.
class ConfigTrials {
 public:
  struct Options {
    kube::Access cluster;
    Overrides overrides;
    bool for_fleet = false;
    std::string haproxy;
    haproxy::Version haproxy_version;
  };
  struct Outcome {
    /// Of the validators, or else of the tests.
    Errors invalid;
    /// Of the render or the check, which depend on the cluster's objects too.
    std::optional<Error> failure;
    /// The objects that it sets aside.
    std::map<render::ObjectRef, Error> rejections;
    /// It came to no end in time.
    bool undecided = false;
    /// The tests for which there was no time.
    std::size_t tests_left = 0;
  };

  explicit ConfigTrials(Options options) : options_(std::move(options)) {}

  /// Any thread. `on_done` runs on the trials' thread, by `deadline` unless a render or a check overruns it.
  void run(config::Source source, net::Clock::time_point deadline,
           std::function<void(const Outcome&)> on_done);

 private:
  [[nodiscard]] Outcome judge(const config::Source& source, net::Clock::time_point deadline) const;
  [[nodiscard]] Outcome run_tests(const config::Config& config, net::Clock::time_point deadline) const;
  [[nodiscard]] Outcome rehearse(const SharedConfig& config, net::Clock::time_point deadline) const;

  const Options options_;
  net::LoopThread thread_{"config trials"};
};

}  // namespace tactile::controller

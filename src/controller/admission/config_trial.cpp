#include "controller/admission/config_trial.hpp"

#include <mimalloc.h>

#include "controller/configuration/config_loader.hpp"
#include "core/issuing.hpp"
#include "validation/runner.hpp"
#include "validation/validators.hpp"

namespace tactile::controller {

void ConfigTrials::run(config::Source source, net::Clock::time_point deadline,
                       std::function<void(const Outcome&)> on_done) {
  thread_.loop().post([this, source = std::move(source), deadline, on_done = std::move(on_done)] {
    on_done(judge(source, deadline));
    ::mi_collect(true);
  });
}

ConfigTrials::Outcome ConfigTrials::judge(const config::Source& source,
                                          net::Clock::time_point deadline) const {
  if (net::Clock::now() >= deadline) return {.undecided = true};
  config::Parsed parsed = parse_with(source, options_.overrides);
  const Errors errors = validation::all_errors(parsed, options_.for_fleet);
  if (!errors.empty()) return {.invalid = errors};
  Outcome tested;
  if (parsed.config.tests) {
    // Without this run's options, as `tactile validate` has them. Half of the time is the rehearsal's.
    tested = run_tests(config::parse(source).config, deadline - (deadline - net::Clock::now()) / 2);
    if (!tested.invalid.empty()) return tested;
  }
  Outcome outcome = rehearse(std::make_shared<const config::Config>(std::move(parsed.config)), deadline);
  outcome.tests_left = tested.tests_left;
  return outcome;
}

ConfigTrials::Outcome ConfigTrials::run_tests(const config::Config& config,
                                              net::Clock::time_point deadline) const {
  const auto results =
      validation::run_tests(config, {config.tests.get(), 1},
                            {.haproxy = {options_.haproxy, options_.haproxy_version},
                             .requests = false,
                             // The pod's memory is sized for few checks at once.
                             .in_parallel = false,
                             .give_up = [deadline] { return net::Clock::now() >= deadline; }});
  Outcome outcome;
  for (const validation::TestResult& result : results.value()) {
    if (!result.finished) ++outcome.tests_left;
    if (!result.failures.empty())
      outcome.invalid.push_back(result.failures.front().within("test '{}'", result.name));
  }
  return outcome;
}

ConfigTrials::Outcome ConfigTrials::rehearse(const SharedConfig& config,
                                             net::Clock::time_point deadline) const {
  net::EventLoop loop;
  Context context(events::Bus(), loop);
  kube::Client client(loop, options_.cluster);
  std::optional<Outcome> outcome;
  const auto end = [&](Outcome reached) {
    if (!outcome) outcome = std::move(reached);
    loop.stop();
  };
  events::Bus& bus = context.bus();
  const std::vector<events::Bus::Subscription> subscriptions = {
      bus.subscribe<ShipmentReadyEvent>(context,
                                        [&](const auto& event) {
                                          if (!event.data.shipment->settled) return;
                                          Outcome passed;
                                          for (const auto& [ref, effects] : event.data.shipment->effects) {
                                            if (effects.rejection)
                                              passed.rejections.emplace(ref, *effects.rejection);
                                          }
                                          end(std::move(passed));
                                        }),
      bus.subscribe<ReconciliationFailedEvent>(
          context, [&](const auto& event) { end({.failure = event.data.error}); }),
      // A kind or a right that is missing now may be there soon, and the controller would wait for it.
      bus.subscribe<ResourceWatchFailedEvent>(context, [&](const auto& event) {
        if (!event.data.routine) end({.undecided = true});
      })};
  net::Timer patience(loop);
  patience.start(deadline - net::Clock::now(), [&] { end({.undecided = true}); });
  bus.start();

  auto generation =
      Generation::start({context, client, options_.cluster.ns, options_.haproxy, options_.haproxy_version},
                        config, generate_self_signed("trial").value_or(""));
  if (!generation) return {.invalid = generation.error()};
  loop.run();
  (*generation)->detach();
  return *outcome;
}

}  // namespace tactile::controller

#include "validation/runner.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "offline/parallel.hpp"
#include "validation/fixtures.hpp"
#include "validation/request/request.hpp"
#include "validation/text_assertions.hpp"

namespace tactile::validation {
namespace {

using config::Assertion;
using Type = Assertion::Type;

class TestRun {
 public:
  TestRun(const config::Test& test, const RunOptions& options)
      : test_(test), options_(options), result_{test.name, test.description, test.where} {}

  TestResult run(const config::Config& config, const config::TestInputs& shared) && {
    const auto start = std::chrono::steady_clock::now();
    if (options_.give_up()) return std::move(result_);
    result_.finished = true;
    if (test_.assertions.empty()) {
      report(Error{"the test has no assertions"});
    } else if (const auto outcome = render(config, combine(shared, test_.inputs))) {
      judge(*outcome);
    } else {
      for (const Error& error : outcome.error()) report(error);
    }
    result_.time = std::chrono::steady_clock::now() - start;
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool has(const std::function<bool(const Assertion&)>& such) const {
    return std::ranges::any_of(test_.assertions, such);
  }

  [[nodiscard]] Result<Outcome, Errors> render(const config::Config& config,
                                               const config::TestInputs& inputs) const {
    const bool check =
        has([](const Assertion& a) { return a.type == Type::haproxy_valid || a.type == Type::request; });
    auto outcome = find_outcome(config, inputs, options_.haproxy, check);
    // What a `fails` waits for may be a refusal that only HAProxy can make.
    const auto is_unmet = [&](const Assertion& a) {
      return a.type == Type::fails && !outcome->failures.contains(a.subject);
    };
    if (check || !outcome || !has(is_unmet)) return outcome;
    return find_outcome(config, inputs, options_.haproxy, true);
  }

  void judge(const Outcome& outcome) {
    for (const auto& [subject, error] : outcome.failures) {
      if (has([&](const Assertion& a) { return a.type == Type::fails && a.subject == subject; })) continue;
      report({fmt::format("{}: {}", describe_failure(subject), error.to_string()), {}, error.detail});
      // Every assertion would only say the same.
      if (!outcome.files) return;
    }
    for (const Assertion& assertion : test_.assertions) {
      if (assertion.type == Type::request && !options_.requests) continue;
      if (assertion.type == Type::request && options_.give_up()) {
        result_.finished = false;
        return;
      }
      if (const Result<> held = check(assertion, outcome); !held)
        report(held.error().within("{}", assertion.label), assertion.where);
    }
  }

  Result<> check(const Assertion& assertion, const Outcome& outcome) {
    if (assertion.type == Type::fails) return check_failure(assertion, outcome);
    if (!outcome.files) return fail("there is no output, since the render fails");
    if (assertion.type == Type::haproxy_valid) return {};
    if (assertion.type != Type::request) return check_text(assertion, outcome);
    if (!sandbox_) sandbox_ = Sandbox::start(*options_.haproxy.binary, *outcome.files);
    if (!*sandbox_) return fail(sandbox_->error());
    return check_request(assertion, ***sandbox_, *outcome.files);
  }

  void report(Error error, const Position& where = {}) {
    if (error.where == Position()) error.where = where == Position() ? test_.where : where;
    result_.failures.push_back(std::move(error));
  }

  const config::Test& test_;
  const RunOptions& options_;
  TestResult result_;
  /// One for all the requests, so that a rate limit can be tested.
  std::optional<Result<std::unique_ptr<Sandbox>>> sandbox_;
};

bool matches(const std::string& glob, std::string_view name) {
  return glob == name || ::fnmatch(glob.c_str(), std::string(name).c_str(), 0) == 0;
}

}  // namespace

Result<std::vector<TestResult>> run_tests(const config::Config& config,
                                          std::span<const config::TestSuite> suites,
                                          const RunOptions& options) {
  std::vector<std::pair<const config::TestSuite*, const config::Test*>> chosen;
  std::vector<std::string_view> names;
  for (const config::TestSuite& suite : suites) {
    for (const config::Test& test : suite.tests) {
      names.emplace_back(test.name);
      const auto takes_it = [&](const std::string& glob) { return matches(glob, test.name); };
      if (options.only.empty() || std::ranges::any_of(options.only, takes_it))
        chosen.emplace_back(&suite, &test);
    }
  }
  for (const std::string& glob : options.only) {
    if (std::ranges::none_of(names, std::bind_front(matches, glob)))
      return fail("no test is named '{}'{}", glob, did_you_mean(glob, names));
  }

  std::vector<TestResult> results(chosen.size());
  const auto run = [&](std::size_t i) {
    results[i] = TestRun(*chosen[i].second, options).run(config, chosen[i].first->shared);
  };
  if (options.in_parallel) {
    offline::in_parallel(chosen.size(), run);
  } else {
    for (std::size_t i = 0; i < chosen.size(); ++i) run(i);
  }
  return results;
}

}  // namespace tactile::validation

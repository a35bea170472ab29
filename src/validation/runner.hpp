#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "validation/outcome.hpp"

namespace tactile::validation {

struct RunOptions {
  Haproxy haproxy;
  /// Globs for the names of the tests to run; empty for all.
  std::vector<std::string> only;
  /// Without it, `request` assertions are left out.
  bool requests = true;
  bool in_parallel = true;
  /// Asked before each test and request, from any thread.
  std::function<bool()> give_up = [] { return false; };
};

struct TestResult {
  std::string name;
  std::string description;
  Position where;
  /// Each at the place of its assertion, or of the test.
  Errors failures;
  /// False if it was given up, which is no pass.
  bool finished = false;
  std::chrono::duration<double> time{0};

  [[nodiscard]] bool passed() const { return finished && failures.empty(); }
};

/// In the order of the tests. `config` has passed the validators. Fails if a glob matches no test.
Result<std::vector<TestResult>> run_tests(const config::Config& config,
                                          std::span<const config::TestSuite> suites,
                                          const RunOptions& options);

}  // namespace tactile::validation

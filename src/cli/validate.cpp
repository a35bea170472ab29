#include "cli/validate.hpp"

#include <algorithm>
#include <atomic>
#include <csignal>

#include "cli/console.hpp"
#include "config/test_spec.hpp"
#include "core/disk.hpp"
#include "validation/report.hpp"
#include "validation/validators.hpp"

namespace tactile::cli {
namespace {

std::atomic<bool> interrupted = false;

/// The running tests end first, since nothing else would stop their HAProxies and remove their files.
void catch_interruptions() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, [](int) { interrupted = true; });
  std::signal(SIGPIPE, SIG_IGN);
}

/// With none on PATH, the tests that need none can still run.
Result<validation::Haproxy> find_haproxy(const std::string& given) {
  const std::string binary = given.empty() ? "haproxy" : given;
  const auto version = haproxy::Version::detect(binary);
  if (version) return validation::Haproxy{binary, *version};
  if (!given.empty()) return fail(version.error());
  return validation::Haproxy{fail("{}; name one with --haproxy", version.error().message),
                             haproxy::kAssumedVersion};
}

Result<std::vector<validation::TestResult>, Errors> run(const ValidateOptions& options) {
  const auto text = options.config.empty() ? Result<std::string>() : read_file(options.config);
  if (!text) return fail(Errors{text.error()});
  const config::Parsed parsed = config::parse({options.config, *text});
  const Errors errors = validation::all_errors(parsed, /*for_fleet=*/false);
  if (!errors.empty()) return fail(errors);

  Result<std::vector<config::TestSuite>, Errors> suites;
  if (options.libraries || options.config.empty()) suites = config::library_tests(parsed.config);
  if (!suites) return fail(suites.error());
  if (parsed.config.tests) suites->push_back(*parsed.config.tests);
  const auto haproxy = find_haproxy(options.haproxy);
  if (!haproxy) return fail(Errors{haproxy.error()});

  catch_interruptions();
  auto results = validation::run_tests(
      parsed.config, *suites,
      {.haproxy = *haproxy, .only = options.tests, .give_up = [] { return interrupted.load(); }});
  if (interrupted) return fail(Errors{{"interrupted"}});
  if (!results) return fail(Errors{results.error()});
  return *std::move(results);
}

}  // namespace

int validate(const ValidateOptions& options) {
  const auto results = run(options);
  if (!results) return report(results.error());
  const Result<> printed = print(options.format == "json"    ? validation::json_report(*results)
                                 : options.format == "junit" ? validation::junit_report(*results)
                                                             : validation::text_report(*results));
  if (!printed) return report({printed.error()});
  return std::ranges::all_of(*results, &validation::TestResult::passed) ? 0 : 1;
}

}  // namespace tactile::cli

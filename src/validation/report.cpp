#include "validation/report.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "core/json.hpp"
#include "haproxy/text.hpp"

namespace tactile::validation {
namespace {

std::size_t count_failed(std::span<const TestResult> results) {
  return results.size() - std::ranges::count_if(results, &TestResult::passed);
}

/// Valid UTF-8 with nothing that a terminal would obey, or that XML can't hold.
std::string printable(std::string_view text) {
  static const RE2 kUnprintable(R"([\x00-\x08\x0b-\x1f\x7f-\x9f\x{fffe}\x{ffff}])");
  // Writing JSON replaces the bytes that aren't UTF-8.
  std::string clean(parse_json(to_json(text))->as_string());
  RE2::GlobalReplace(&clean, kUnprintable, "\uFFFD");
  return clean;
}

std::string xml(std::string_view text) {
  std::string escaped;
  for (const char c : printable(text)) {
    const bool is_syntax = std::string_view("<>&\"\n\t").find(c) != std::string_view::npos;
    escaped += is_syntax ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return escaped;
}

std::string describe_failures(const TestResult& result) {
  std::string text;
  for (const Error& failure : result.failures) {
    const std::string description = failure.describe();
    for (const std::string_view line : haproxy::split(description, "\n")) text += fmt::format("  {}\n", line);
  }
  return text;
}

}  // namespace

std::string text_report(std::span<const TestResult> results) {
  if (results.empty())
    return "The fields and the syntax are valid. There are no tests, so nothing was rendered.\n";
  std::string text;
  for (const TestResult& result : results) {
    text += fmt::format("{} {} ({:.0f} ms)\n", result.passed() ? "ok  " : "FAIL", result.name,
                        1000 * result.time.count());
    if (!result.passed() && !result.description.empty()) text += fmt::format("  {}\n", result.description);
    text += describe_failures(result);
  }
  const std::size_t failed = count_failed(results);
  return printable(fmt::format("{}\n{} passed, {} failed\n", text, results.size() - failed, failed));
}

std::string json_report(std::span<const TestResult> results) {
  std::vector<Value> tests;
  for (const TestResult& result : results) {
    std::vector<Value> failures;
    failures.reserve(result.failures.size());
    for (const auto& [message, where, detail] : result.failures) {
      failures.push_back(
          Value::map({{"file", where.file}, {"line", where.line}, {"message", message}, {"detail", detail}}));
    }
    tests.push_back(Value::map({{"name", result.name},
                                {"description", result.description},
                                {"passed", result.passed()},
                                {"seconds", result.time.count()},
                                {"failures", Value::list(failures)}}));
  }
  const std::size_t failed = count_failed(results);
  return to_json(Value::map(
             {{"passed", results.size() - failed}, {"failed", failed}, {"tests", Value::list(tests)}})) +
         "\n";
}

std::string junit_report(std::span<const TestResult> results) {
  std::string cases;
  for (const TestResult& result : results) {
    cases += fmt::format(R"(    <testcase classname="tactile" name="{}" file="{}" line="{}" time="{:.3f}">)",
                         xml(result.name), xml(result.where.file), result.where.line, result.time.count());
    if (!result.failures.empty()) {
      cases += fmt::format(R"(<failure message="{}">{}</failure>)", xml(result.failures.front().message),
                           xml(describe_failures(result)));
    }
    cases += "</testcase>\n";
  }
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="tactile" tests="{}" failures="{}">
{}  </testsuite>
</testsuites>
)",
                     results.size(), count_failed(results), cases);
}

}  // namespace tactile::validation

#include "config/test_spec.hpp"

#include <filesystem>

#include "config/assertion_spec.hpp"
#include "core/spelling.hpp"

namespace tactile::config {
namespace {

using In = const Field&;

constexpr std::string_view kShared = "_global";

void read_fixtures(In field, const Config& config, std::vector<Fixture>& fixtures) {
  for (In entry : field.entries()) {
    if (entry.name() != kDefinitions && !config.watched_resources.contains(entry.name())) {
      entry.report("no watched resource has that key" +
                   did_you_mean(entry.name(), names_in(config.watched_resources)));
    }
    for (In item : entry.items()) {
      if (item.expect(Value::Kind::map) && item["apiVersion"].expect(Value::Kind::string) &&
          item["kind"].expect(Value::Kind::string)) {
        fixtures.push_back({entry.name(), item.value(), item.place().where});
      }
    }
  }
}

void read_urls(In field, TestInputs& inputs) {
  for (In item : field.items()) {
    if (!item.expect(Value::Kind::map)) continue;
    item.read_members({{"url", ignore}, {"content", ignore}, {"error", ignore}});
    Result<std::string> answer;
    if (item["content"].given() == item["error"].given()) {
      item.report("give either `content` or `error`");
    } else if (item["content"].given()) {
      answer = item["content"].string();
    } else {
      answer = fail("cannot fetch it: {}", item["error"].string());
    }
    if (!inputs.urls.emplace(item["url"].string(), answer).second) item.report("the URL is given twice");
  }
}

Test read_test(In field, const Config& config) {
  Test test{.where = field.place().where};
  field.read_members({
      {"description", [&](In f) { test.description = f.string(); }},
      {"fixtures", [&](In f) { read_fixtures(f, config, test.inputs.fixtures); }},
      {"httpResources", [&](In f) { read_urls(f, test.inputs); }},
      {"extraContext",
       [&](In f) {
         if (f.expect(Value::Kind::map)) test.inputs.extra_context = f.value();
       }},
      {"assertions",
       [&](In f) {
         for (In item : f.items()) test.assertions.push_back(read_assertion(item));
       }},
  });
  return test;
}

}  // namespace

void read_tests(const Field& field, const std::string& prefix, const Config& config, TestSuite& suite) {
  for (In entry : field.entries()) {
    Test test = read_test(entry, config);
    if (entry.name() == kShared) {
      if (!test.assertions.empty()) entry["assertions"].report("_global holds only what the tests share");
      suite.shared = std::move(test.inputs);
    } else {
      test.name = prefix + entry.name();
      suite.tests.push_back(std::move(test));
    }
  }
}

Result<std::vector<TestSuite>, Errors> library_tests(const Config& config, const LibraryFiles& files) {
  std::vector<TestSuite> suites;
  Errors errors;
  for (const std::string& library : config.libraries) {
    TestSuite& suite = suites.emplace_back();
    for (const auto& [path, text] : files) {
      if (!path.starts_with(fmt::format("library/{}/tests/", library))) continue;
      const auto documents = parse_yaml(text, std::string(path), true);
      if (!documents) return fail(Errors{documents.error()});
      const std::string prefix = fmt::format("{}/{}/", library, std::filesystem::path(path).stem().string());
      for (const YamlDocument& document : *documents)
        read_tests(Field(document, errors), prefix, config, suite);
    }
    // The configuration's own templates run in these tests too, and need their URLs.
    if (config.tests)
      suite.shared.urls.insert(config.tests->shared.urls.begin(), config.tests->shared.urls.end());
  }
  if (!errors.empty()) return fail(std::move(errors));
  return suites;
}

}  // namespace tactile::config

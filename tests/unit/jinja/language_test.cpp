#include <gmock/gmock.h>

#include "core/disk.hpp"
#include "core/json.hpp"
#include "core/yaml.hpp"
#include "jinja/run_case.hpp"

namespace tactile::jinja {
namespace {

/// The output with outside text in «», or the error.
std::string outcome(const Value& example) {
  const Result<Text> output = run_case(example);
  if (!output) return output.error().to_string();
  std::string text = output->string();
  for (auto span = output->spans().rbegin(); span != output->spans().rend(); ++span) {
    text.insert(span->end, "»").insert(span->begin, "«");
  }
  return text;
}

class Language : public testing::TestWithParam<std::string> {};

TEST_P(Language, GivesWhatEachCaseExpects) {
  const std::string file = "tests/unit/jinja/cases/" + GetParam() + ".yaml";
  const auto documents = parse_yaml(read_file(file).value(), file);
  ASSERT_TRUE(documents) << documents.error().to_string();
  ASSERT_FALSE(documents->at(0).value.items().empty());
  for (const Value& example : documents->at(0).value.items()) {
    const Value& expected = example["error"].is_string() ? example["error"] : example["output"];
    EXPECT_EQ(outcome(example), expected.as_string()) << example["template"].as_string();
  }
}

INSTANTIATE_TEST_SUITE_P(Cases, Language,
                         testing::Values("jinja", "differences", "errors", "outside_text", "text_additions",
                                         "data_additions", "network_and_units"),
                         [](const auto& parameter) { return parameter.param; });

TEST(Limits, DeepNestingIsRefusedBeforeItFillsTheStack) {
  const auto repeat = [](std::string_view text) {
    std::string all;
    for (int i = 0; i < 20'000; ++i) all += text;
    return all;
  };
  for (const std::string& source :
       {"{{ " + repeat("(") + " }}", "{{ 1" + repeat(" + 1") + " }}", "{{ " + repeat("not ") + "1 }}",
        "{{ a" + repeat(".b") + " }}", "{{ " + repeat("-") + "1 }}", repeat("{% if 1 %}")}) {
    EXPECT_THAT(outcome(Value::map({{"template", source}})),
                testing::HasSubstr("nests more than 100 levels"));
  }
}

TEST(Limits, AValueCannotGrowDeepInAnyDirection) {
  const auto repeated = [](std::string_view step, int times) {
    return outcome(
        Value::map({{"template", fmt::format("{{% set root = [] %}}{{% set ns = namespace(x=root) %}}"
                                             "{{% for i in range({}) %}}{}{{% endfor %}}done",
                                             times, step)}}));
  };
  for (const char* step : {"{% set ns.x = [ns.x] %}", "{% set ns.x = namespace(x=ns.x) %}",
                           "{% set next = [] %}{% do ns.x.append(next) %}{% set ns.x = next %}",
                           "{% set ns.x = {[ns.x]: 1} | first %}", "{% set ns.x = {ns.x: 1} %}"}) {
    EXPECT_EQ(repeated(step, 250), "done") << step;
    EXPECT_THAT(repeated(step, 100'000), testing::HasSubstr("nests more than 300 levels")) << step;
  }
  std::string sets = "{% set a = [] %}";
  for (int i = 0; i < 1000; ++i) sets += "{% set a = [a] %}";
  EXPECT_THAT(outcome(Value::map({{"template", sets}})), testing::HasSubstr("nests more than 300 levels"));
}

}  // namespace
}  // namespace tactile::jinja

#include "controller/configuration/config_loader.hpp"
#include "controller/configuration/config_validator.hpp"
#include "controller/configuration/config_watcher.hpp"
#include "controller/on_bus.hpp"
#include "controller/state/kept_state.hpp"
#include "core/json.hpp"

namespace tactile::controller {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Configuration : OnBus {
  /// The errors of the verdict on `source`.
  std::vector<std::string> judge(const config::Source& source) {
    std::vector<std::string> errors;
    const auto valid = bus.subscribe<ConfigValidatedEvent>(context, [&](const auto& event) {
      validated = event.data.config;
      loop.stop();
    });
    const auto invalid = bus.subscribe<ConfigInvalidEvent>(context, [&](const auto& event) {
      for (const Error& error : event.data.errors) errors.push_back(error.to_string());
      loop.stop();
    });
    bus.publish(ConfigResourceChangedEvent{std::make_shared<const Revision>(Revision{source})});
    loop.run();
    return errors;
  }

  ConfigLoader loader{context, {.http_port = 1080, .healthz_port = 1181}};
  std::vector<events::Bus::Subscription> validators = start_validators(context, /*for_fleet=*/true);
  SharedConfig validated;
};

const std::string kFleet = "podSelector: {matchLabels: {app: a}}\ncredentialsSecretRef: {name: b}\n";

TEST_F(Configuration, TheCommandLineOverridesIt) {
  const ConfigValidator validator(context);
  EXPECT_THAT(judge({"f", kFleet + "templatingSettings: {extraContext: {httpPort: 1, httpsPort: 2}}"}),
              ElementsAre());
  EXPECT_EQ(validated->extra_context["httpPort"], 1080);
  EXPECT_EQ(validated->extra_context["httpsPort"], 2);
  EXPECT_EQ(validated->controller.healthz_port, 1181);
}

TEST_F(Configuration, TheErrorsOfAllValidatorsComeTogetherInOrder) {
  const ConfigValidator validator(context);
  EXPECT_THAT(judge({"f", R"(podSelector: {matchExpressions: [{key: a, operator: In, values: [b]}]}
maps: {m: {template: "{% if %}"}}
watchedResources: {teams: {apiVersion: v1, resources: teams, indexBy: ["a["]}}
controller: {metricsPort: 1181, leaderElection: {renewDeadline: 20s}}
unknown: 1)"}),
              ElementsAre(HasSubstr("f:1:1: credentialsSecretRef: it must name"),
                          HasSubstr("f:2:29: expected a value"),
                          HasSubstr("f:3:72: watchedResources.teams.indexBy[0]: invalid JSONPath"),
                          HasSubstr("f:4:1: controller: port 1181"),
                          HasSubstr("f:4:1: controller.leaderElection: leaseDuration"),
                          HasSubstr("f:5:1: unknown: unknown field")));
}

TEST_F(Configuration, AnObjectsErrorsNameTheirFieldAndTheLineOfItsText) {
  const ConfigValidator validator(context);
  EXPECT_THAT(
      judge({"htc/n/c", R"({"podSelector": {"matchLabels": {"a": "b"}}, "credentialsSecretRef": {"name": "c"},
                                   "maps": {"m": {"template": "\n {{ 1 | nope }}"}}, "dataplane": {"port": 0}})",
             true}),
      ElementsAre(HasSubstr("htc/n/c: dataplane.port: "),
                  "htc/n/c spec.maps.m.template:2:9: there is no filter 'nope'"));
}

TEST_F(Configuration, ASilentValidatorIsNamed) {
  const ConfigValidator validator(context, std::chrono::milliseconds(500));
  validators.pop_back();
  EXPECT_THAT(judge({"f", kFleet}), ElementsAre("f: the jsonpath validator gave no answer in 0.5 s"));
}

TEST(ConfigReference, TellsObjectsFromPaths) {
  EXPECT_EQ(ConfigReference::parse("configmap/n/c").value()->key, (store::ObjectKey{"n", "c"}));
  EXPECT_EQ(ConfigReference::parse("haproxytemplateconfig/n/c").value()->resource.plural,
            "haproxytemplateconfigs");
  for (const char* path : {"", "configmap", "./configmap/n/c", "a/b/c"})
    EXPECT_FALSE(ConfigReference::parse(path).value());
  for (const char* bad : {"configmap/c", "configmap//c", "configmap/n/", "configmap/n/c/d"}) {
    EXPECT_FALSE(ConfigReference::parse(bad)) << bad;
  }
}

TEST(KeptState, ComesBackWholeAndOutlivesDamage) {
  StateLoadedEvent state = decode_state({}).value();
  state.last_valid = {"f",
                      std::string("\xFF\xFE"
                                  "a\0",
                                  4),
                      true};
  StateFiles files = encode_state(state);
  EXPECT_EQ(decode_state(files)->last_valid, state.last_valid);
  EXPECT_EQ(decode_state(files)->fallback_certificate, state.fallback_certificate);
  for (auto& [name, text] : files) text.resize(text.size() / 2);
  EXPECT_FALSE(decode_state(files)->last_valid);
  EXPECT_THAT(decode_state(files)->fallback_certificate, HasSubstr("PRIVATE KEY"));
}

}  // namespace
}  // namespace tactile::controller

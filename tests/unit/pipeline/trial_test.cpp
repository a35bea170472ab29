#include <gmock/gmock.h>

#include <random>

#include "config/load.hpp"
#include "core/json.hpp"
#include "haproxy/checker.hpp"
#include "pipeline/pipeline.hpp"

namespace tactile::pipeline {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr const char* kHaproxy = ".tools/haproxy-3.4/haproxy";
constexpr const char* kConfig = R"(
libraries: []
watchedResources:
  sites: {apiVersion: v1, resources: sites, onError: isolate}
  strict: {apiVersion: v1, resources: strict}
tables:
  claims:
    template: |
      {% for site in resources.sites.list() %}
        {% if site.spec.rule == "fail" %}{% do fail("no") %}{% endif %}
        {% if site.spec.rule == "warn" %}{% do warn(site, "careful") %}{% endif %}
        {% do emit(site.spec.host, site, order=site.metadata.name) %}
      {% endfor %}
maps:
  hosts.map:
    template: |
      {% for claims in tables.claims.groups() %}
      {{ claims.key[0] }} {{ (claims | first).spec.host }}
      {% endfor %}
haproxyConfig:
  template: |
    defaults web
      mode http
      timeout connect 1s
      timeout client 1s
      timeout server 1s
    frontend main from web
      bind unix@main.sock
      use_backend %[req.hdr(host),map(maps/hosts.map)]
    {% for claims in tables.claims.groups() %}
      {% set site = claims | first %}
    backend {{ site.spec.host }} from web
      {% if site.spec.rule not in ("", "warn") %}
      option {{ site.spec.rule }}
      {% endif %}
      server app 127.0.0.1:{{ site.spec.port }}
    {% endfor %}
    {% for item in resources.strict.list() %}
    backend strict_{{ item.metadata.name }} from web
      server app {{ item.spec.host }}:1
    {% endfor %}
)";

Value site(const std::string& name, const std::string& host, const std::string& rule = "", int port = 80) {
  return Value::map({{"metadata", Value::map({{"namespace", "ns"}, {"name", name}})},
                     {"spec", Value::map({{"host", host}, {"rule", rule}, {"port", port}})}});
}

/// Drives a Pipeline as the controller does, with the real `haproxy -c`.
struct Driver {
  Driver() { EXPECT_TRUE(put("sites", site("first", "first"))); }

  Result<> put(const std::string& resource, const Value& object) {
    pipeline->renderer().update(resource, {.objects = {{store::ObjectKey::of(object), object}}});
    auto outcome = pipeline->render();
    if (outcome) outcome = pipeline->validate();
    advance();
    return outcome;
  }

  /// Returns whether there was anything to do.
  bool advance() {
    bool busy = false;
    for (haproxy::Rollout::Step step;;) {
      step = pipeline->rollout().next(now);
      if (step.ship) shipped.apply(*step.ship);
      busy |= step.ship || step.check;
      if (step.check) {
        ++checks;
        EXPECT_TRUE(pipeline->checked(step.check, haproxy::check(kHaproxy, *step.check)));
      } else if (pipeline->rollout().settled() || !step.wake_at) {
        break;
      } else {
        now = *step.wake_at;
      }
    }
    return !pipeline->take_effects().empty() || busy;
  }

  Trial admit(const Value& object, const std::string& resource = "sites") {
    Trial trial = pipeline->try_object(resource, object);
    if (!trial.check) return trial;
    const haproxy::Faults faults = haproxy::check(kHaproxy, *trial.check).value();
    if (faults.empty()) return trial;
    return pipeline->try_object(resource, object, refusals_of(faults, *trial.check));
  }

  std::unique_ptr<Pipeline> pipeline =
      Pipeline::create(config::load(kConfig, "c.yaml").value(), {3, 4}, {}).value();
  haproxy::Rollout::TimePoint now;
  FileSet shipped;
  int checks = 0;
};

std::string fault_of(const Trial& trial) { return trial.fault ? trial.fault->to_string() : ""; }

TEST(Trials, FindTheObjectsOwnFaultsInEachStage) {
  Driver driver;
  EXPECT_THAT(fault_of(driver.admit(site("a", "a", "fail"))), ::testing::MatchesRegex("c.yaml:10:.*no"));
  EXPECT_THAT(fault_of(driver.admit(site("a", "a b"))), HasSubstr("outside text"));
  EXPECT_THAT(fault_of(driver.admit(site("a", "a", "", 70'000))), HasSubstr("not a valid address"));
  EXPECT_THAT(fault_of(driver.admit(site("a", "a", "sideways"))),
              ::testing::MatchesRegex("c.yaml:34:.*sideways.*"));
  EXPECT_THAT(fault_of(driver.admit(site("a", "1.2"), "strict")), HasSubstr("not a valid address"));
  EXPECT_THAT(driver.admit(site("a", "a", "warn")).warnings, ElementsAre("careful"));
  EXPECT_FALSE(driver.advance());
}

TEST(Trials, CheckOnlyWhatPhaseOneCannotVouchForAndOnlyItsSections) {
  Driver driver;
  EXPECT_EQ(driver.admit(site("a", "a")).check, nullptr);
  const Trial trial = driver.admit(site("a", "a", "redispatch"));
  EXPECT_EQ(fault_of(trial), "");
  EXPECT_THAT(trial.check->text(kConfigPath), HasSubstr("option redispatch"));
  EXPECT_THAT(trial.check->text(kConfigPath), Not(HasSubstr("backend first")));
}

TEST(Trials, AreNotMisledByABrokenObject) {
  Driver driver;
  ASSERT_TRUE(driver.put("sites", site("a", "shared", "sideways")));
  EXPECT_EQ(fault_of(driver.admit(site("b", "shared", "redispatch"))), "");
  EXPECT_THAT(fault_of(driver.admit(site("b", "shared", "backwards"))), HasSubstr("backwards"));
  EXPECT_EQ(fault_of(driver.admit(site("a", "shared", "redispatch"))), "");
  EXPECT_TRUE(driver.admit(site("a", "shared", "backwards")).was_rejected);
  EXPECT_FALSE(driver.advance());

  ASSERT_FALSE(driver.put("strict", site("a", "two words")));
  EXPECT_THAT(driver.admit(site("c", "c")).obstacle, Not(IsEmpty()));
}

TEST(Trials, LeaveNoTrace) {
  std::mt19937 random(GTEST_FLAG_GET(random_seed));
  const auto any_site = [&] {
    const std::array rules = {"", "", "warn", "fail", "sideways", "redispatch"};
    const std::string name = fmt::format("s{}", random() % 6);
    const std::string host = fmt::format("h{}", random() % 3);
    const std::string rule = rules.at(random() % rules.size());
    return site(name, host, rule, random() % 8 == 0 ? 70'000 : 80 + static_cast<int>(random() % 2));
  };
  Driver tried;
  Driver untried;
  for (int round = 0; round < 40; ++round) {
    const Value object = any_site();
    ASSERT_TRUE(tried.put("sites", object));
    ASSERT_TRUE(untried.put("sites", object));
    for (int i = 0; i < 10; ++i) {
      const Value proposed = any_site();
      tried.pipeline->try_object("sites", proposed);
      ASSERT_FALSE(tried.advance()) << "round " << round << ": " << to_json(proposed);
    }
    ASSERT_EQ(tried.shipped.snapshot(), untried.shipped.snapshot()) << "round " << round;
  }
}

TEST(Isolation, SetsAsideAllThatOneCheckNames) {
  Driver driver;
  store::ChangeSet changes;
  for (int i = 0; i < 20; ++i) {
    const Value object =
        site(fmt::format("s{}", i), fmt::format("h{}", i), i % 2 == 0 ? "sideways" : "redispatch");
    changes.objects[store::ObjectKey::of(object)] = object;
  }
  driver.pipeline->renderer().update("sites", changes);
  driver.checks = 0;
  ASSERT_TRUE(driver.put("sites", site("last", "last")));
  EXPECT_EQ(driver.checks, 2);
  EXPECT_THAT(driver.shipped.text(kConfigPath), HasSubstr("backend h19 "));
  EXPECT_THAT(driver.shipped.text(kConfigPath), Not(HasSubstr("sideways")));
}

}  // namespace
}  // namespace tactile::pipeline

#include <gmock/gmock.h>

#include "controller/configuration/config_loader.hpp"
#include "controller/effects/status_writer.hpp"
#include "controller/effects/warning_writer.hpp"
#include "controller/reconciliation/reconciler.hpp"
#include "controller/resources/index_sync_tracker.hpp"
#include "core/json.hpp"
#include "net/scripted_server.hpp"

namespace tactile::controller {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Key;

Value object(std::string_view name, Value status = {}) {
  return Value::map({{"kind", "Pod"},
                     {"apiVersion", "v1"},
                     {"metadata", Value::map({{"namespace", "n"}, {"name", name}, {"uid", "u"}})},
                     {"status", std::move(status)}});
}

struct OnBus : testing::Test {
  OnBus() {
    config->watched_resources["pods"] = {"v1", "pods"};
    config->watched_resources["teams"] = {"example.test/v1", "teams"};
    bus.start();
  }

  template <typename T>
  void record(std::vector<Event<T>>& seen) {
    recorders.push_back(bus.subscribe<T>(context, [&seen](const auto& event) { seen.push_back(event); }));
  }

  /// Returns once the event, and those that its handlers publish, have been handled.
  template <typename T>
  void publish(T event, CorrelationId id = 1) {
    bus.publish(std::move(event), id);
    loop.post([this] { loop.post([this] { loop.stop(); }); });
    loop.run();
  }

  void watched(const Value& pod, CorrelationId id = 1) {
    publish(ResourceIndexUpdatedEvent{"pods", {.objects = {{store::ObjectKey::of(pod), pod}}}}, id);
  }

  events::Bus bus;
  net::EventLoop loop;
  Context context{bus, loop};
  std::shared_ptr<config::Config> config = std::make_shared<config::Config>();
  std::vector<events::Bus::Subscription> recorders;
};

TEST_F(OnBus, TheCommandLineOverridesTheConfiguration) {
  const ConfigLoader loader(context, {.http_port = 1080, .healthz_port = 1181});
  std::vector<Event<ConfigParsedEvent>> parsed;
  std::vector<Event<ConfigInvalidEvent>> invalid;
  record(parsed);
  record(invalid);
  publish(
      ConfigResourceChangedEvent{"{libraries: [], haproxyConfig: {template: x}, "
                                 "templatingSettings: {extraContext: {httpPort: 1, httpsPort: 2}}}"});
  ASSERT_EQ(parsed.size(), 1);
  EXPECT_EQ(to_json(parsed[0].data.config->extra_context), R"({"httpPort":1080,"httpsPort":2})");
  EXPECT_EQ(parsed[0].data.config->controller.healthz_port, 1181);

  publish(ConfigResourceChangedEvent{"\nunknown: 1", "mine.yaml"});
  ASSERT_EQ(invalid.size(), 1);
  EXPECT_THAT(invalid[0].data.errors.at(0).to_string(), HasSubstr("mine.yaml:2"));
}

TEST_F(OnBus, OneCycleRunsAtATimeAndChangesMergeMeanwhile) {
  const Reconciler reconciler(context);
  std::vector<Event<ReconciliationTriggeredEvent>> cycles;
  record(cycles);
  watched(object("a"), 1);
  EXPECT_THAT(cycles, IsEmpty());
  publish(IndexSynchronizedEvent{}, 2);
  watched(object("b", "old"), 3);
  watched(object("b", "new"), 4);
  publish(ReconciliationFailedEvent{}, 99);
  ASSERT_EQ(cycles.size(), 1);
  EXPECT_THAT(cycles[0].data.changes.at("pods").objects, ElementsAre(Key(store::ObjectKey{"n", "a"})));

  publish(ReconciliationFailedEvent{}, 2);
  ASSERT_EQ(cycles.size(), 2);
  EXPECT_EQ(cycles[1].correlation, 3);
  EXPECT_THAT(cycles[1].data.changes.at("pods").objects,
              ElementsAre(testing::Pair(testing::_, object("b", "new"))));

  publish(ReconciliationCompletedEvent{}, 3);
  EXPECT_EQ(cycles.size(), 2);
  watched(object("c"), 5);
  EXPECT_EQ(cycles.size(), 3);
}

TEST_F(OnBus, AnOverdueSyncNamesTheResourceAndKeepsWaiting) {
  std::vector<Event<IndexSyncOverdueEvent>> overdue;
  std::vector<Event<IndexSynchronizedEvent>> synchronized;
  const IndexSyncTracker tracker(context, *config, 5ms);
  record(synchronized);
  publish(ResourceSyncCompleteEvent{"pods", 0});
  publish(ResourceWatchFailedEvent{"teams", "denied"});
  record(overdue);
  run_until(loop, [&] { return overdue.size() >= 2; });
  for (const auto& event : overdue) EXPECT_EQ(event.data.resource + " " + event.data.error, "teams denied");
  EXPECT_THAT(synchronized, IsEmpty());

  publish(ResourceSyncCompleteEvent{"teams", 0});
  publish(ResourceSyncCompleteEvent{"teams", 0});
  EXPECT_EQ(synchronized.size(), 1);
}

/// Writes keep their order, so the next one to arrive shows that none came before it.
struct Writers : OnBus {
  void served(std::string_view name, render::Effects effects) {
    effects.object = object(name);
    publish(DeploymentCompletedEvent{{{{"pods", store::ObjectKey::of(effects.object)}, effects}}});
  }

  Value next_write(int status = 200, const Value& answer = Value::map()) {
    auto& peer = server.next();
    peer.reply(status, to_json(answer));
    last_line = peer.line();
    return parse_json(peer.body()).value();
  }

  net::ScriptedServer server{loop};
  kube::Client client{loop, {.server = server.url()}};
  StatusWriter statuses{context, client, config};
  WarningWriter warnings{context, client};
  std::string last_line;
};

TEST_F(Writers, AStatusIsWrittenOnlyOnADifference) {
  watched(object("same", "up"));
  served("same", {.status = "up"});
  served("unwanted", {});
  served("a", {.status = "up"});
  EXPECT_EQ(to_json(next_write(200, object("a", "up, with defaults"))),
            R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","namespace":"n"},"status":"up"})");
  EXPECT_EQ(last_line, "PATCH /api/v1/namespaces/n/pods/a/status?fieldManager=tactile&force=true");
  served("b", {.status = "second"});
  EXPECT_EQ(next_write()["status"], "second");

  watched(object("a", "up, with defaults"));
  watched(object("same", "changed by someone else"));
  EXPECT_EQ(next_write()["metadata"]["name"], "same");
}

TEST_F(Writers, ARetractedStatusIsRemovedUnlessTheObjectIsGone) {
  for (const char* name : {"gone", "alive"}) {
    watched(object(name, "up"));
    served(name, {.status = "up"});
  }
  publish(DeploymentCompletedEvent{{{{"pods", {"n", "gone"}}, {}}}});
  served("alive", {});
  EXPECT_EQ(to_json(next_write()),
            R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"alive","namespace":"n"}})");
}

TEST_F(Writers, EachWarningBecomesOneEventWithAStableName) {
  served("a", {.warnings = {"careful"}});
  const Value first = next_write(201);
  EXPECT_EQ(last_line, "POST /api/v1/namespaces/n/events");
  EXPECT_EQ(first["message"], "careful");
  EXPECT_EQ(first["involvedObject"]["uid"], "u");

  std::string long_text;
  for (int i = 0; i < 1000; ++i) long_text += "é";
  served("a", {.warnings = {"careful"}, .rejection = Error{long_text}});
  const Value second = next_write(409);
  EXPECT_EQ(second["reason"], "Rejected");
  EXPECT_EQ(second["message"], long_text.substr(0, 1020) + "...");

  served("a", {});
  served("a", {.warnings = {"careful"}});
  EXPECT_EQ(next_write(409)["metadata"]["name"], first["metadata"]["name"]);
}

}  // namespace
}  // namespace tactile::controller

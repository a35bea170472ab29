#include "controller/effects/status_writer.hpp"
#include "controller/effects/warning_writer.hpp"
#include "controller/on_bus.hpp"
#include "core/json.hpp"
#include "net/scripted_server.hpp"

namespace tactile::controller {
namespace {

using namespace std::chrono_literals;

Value phase(std::string_view text) { return Value::map({{"phase", text}}); }

/// Writes keep their order, so the next one to arrive shows that none came before it.
struct Writing : OnBus {
  Writing() {
    publish(GenerationStartedEvent{config});
    publish(WriteAuthorityChangedEvent{tenure});
  }

  void served(std::string_view name, render::Effects effects) {
    effects.object = object(name);
    publish(DeploymentCompletedEvent{.effects = {{{"pods", store::ObjectKey::of(effects.object)}, effects}}});
  }

  Value next_write(int status = 200, const Value& answer = Value::map()) {
    auto& peer = server.next();
    peer.reply(status, to_json(answer));
    last_line = peer.line();
    return parse_json(peer.body()).value();
  }

  net::ScriptedServer server{loop};
  kube::Client client{loop, {.server = server.url()}};
  StatusWriter statuses{context, client};
  WarningWriter warnings{context, client};
  std::shared_ptr<Tenure> tenure = std::make_shared<Tenure>();
  std::string last_line;
};

TEST_F(Writing, AStatusIsWrittenOnlyOnADifference) {
  watched(object("same", phase("up")));
  served("same", {.status = phase("up")});
  served("unwanted", {});
  served("a", {.status = phase("up")});
  EXPECT_EQ(
      to_json(next_write(200, object("a", phase("up, with defaults")))),
      R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","namespace":"n","uid":"u"},"status":{"phase":"up"}})");
  EXPECT_EQ(last_line, "PATCH /api/v1/namespaces/n/pods/a/status?fieldManager=tactile&force=true");
  served("b", {.status = phase("second")});
  EXPECT_EQ(next_write()["status"], phase("second"));

  watched(object("a", phase("up, with defaults")));
  watched(object("same", phase("changed by someone else")));
  EXPECT_EQ(next_write()["metadata"]["name"], "same");
}

TEST_F(Writing, ARetractedStatusIsRemovedUnlessTheObjectIsGone) {
  for (const char* name : {"gone", "alive"}) {
    served(name, {.status = phase("up")});
    next_write(200, object(name, phase("up")));
  }
  publish(DeploymentCompletedEvent{.effects = {{{"pods", {"n", "gone"}}, {}}}});
  served("alive", {});
  EXPECT_EQ(to_json(next_write()),
            R"({"apiVersion":"v1","kind":"Pod","metadata":{"name":"alive","namespace":"n","uid":"u"}})");
}

TEST_F(Writing, NothingIsWrittenOnceTheLeadHasRunOut) {
  tenure->until = events::Clock::now();
  served("a", {.status = phase("stale")});
  const auto until = events::Clock::now() + 20ms;
  run_until(loop, [&] { return events::Clock::now() > until; });
  served("a", {.status = phase("fresh")});
  publish(WriteAuthorityChangedEvent{std::make_shared<Tenure>()});
  EXPECT_EQ(next_write()["status"], phase("fresh"));
}

TEST_F(Writing, AnObjectHasOnlySoManyEvents) {
  render::Effects effects;
  for (int i = 0; i < 1000; ++i) effects.warnings.insert(std::to_string(i));
  served("a", effects);
  served("b", {.warnings = {"next"}});
  for (int i = 0; i < 20; ++i) next_write(201);
  EXPECT_EQ(next_write(201)["message"], "and 980 more warnings");
  EXPECT_EQ(next_write(201)["message"], "next");
}

TEST_F(Writing, EachWarningBecomesOneEventWithAStableName) {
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

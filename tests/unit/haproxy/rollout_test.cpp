#include "haproxy/rollout.hpp"

#include "haproxy/planner.hpp"
#include "haproxy/support.hpp"

namespace tactile::haproxy {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

/// Plays the caller, and an agent that takes what ships.
struct Driver {
  explicit Driver(Version of_haproxy = {3, 0}) : version(of_haproxy), rollout(version, 500ms) {}

  void start(const FileDelta& files = site()) {
    stage(files);
    answer();
    reloads.clear();
  }

  Faults stage(const FileDelta& delta) {
    Faults faults = rollout.stage(delta);
    step();
    return faults;
  }

  void answer(const Result<Faults>& verdict = Faults()) {
    const Rollout::CheckJob job = checks.at(0);
    checks.erase(checks.begin());
    rollout.checked(job, verdict);
    step();
  }

  void pass(std::chrono::milliseconds time) {
    const auto end = now + time;
    while (wake_at && *wake_at <= end) {
      now = *wake_at;
      step();
    }
    now = end;
  }

  void step() {
    const Rollout::Step next = rollout.next(now);
    wake_at = next.wake_at;
    if (next.check) checks.push_back(next.check);
    if (!next.ship) return;
    agent.apply(*next.ship);
    EXPECT_THAT(agent.faults(), IsEmpty());
    EXPECT_EQ(agent.files().snapshot(), rollout.shipped().snapshot());
    if (next.reload_reason.empty()) {
      EXPECT_EQ(plan(agent, {}, version).reload_reason, "");
    } else {
      reloads.push_back(now.time_since_epoch());
    }
    agent.commit();
  }

  [[nodiscard]] std::string shipped() const { return agent.files().text(kConfigPath); }

  Version version;
  Rollout rollout;
  Rollout::TimePoint now;
  std::optional<Rollout::TimePoint> wake_at;
  std::vector<Rollout::CheckJob> checks;
  std::vector<Rollout::TimePoint::duration> reloads;
  Model agent{Model::KeyPairs::trust};
};

FileDelta backend(const std::string& name) {
  return config({{"x" + name, "backend " + name + " from base\n"}});
}
FileDelta server(const std::string& name) {
  return config({{"web" + name, "server " + name + " 10.0.0.1:1\n"}});
}

TEST(Rollout, ShipsRuntimeChangesAtOnceAndChecksBehindThemOnceAMinute) {
  Driver driver;
  driver.stage(site());
  EXPECT_EQ(driver.shipped(), "");
  driver.answer();
  EXPECT_FALSE(driver.wake_at);
  for (int minute = 0; minute < 2; ++minute) {
    driver.stage(server("s" + std::to_string(minute)));
    EXPECT_THAT(driver.shipped(), HasSubstr("server s" + std::to_string(minute)));
    EXPECT_TRUE(driver.rollout.settled());
    driver.pass(59s);
    EXPECT_THAT(driver.checks, IsEmpty());
    driver.pass(1s);
    driver.answer();
  }
  EXPECT_FALSE(driver.wake_at);
  driver.rollout.doubt();
  driver.step();
  EXPECT_EQ(driver.checks.size(), 1);
}

TEST(Rollout, ChecksBehindALargeTextLessOften) {
  Driver driver;
  FileDelta files = site();
  files["files/large"].chunks[""] = std::string(3 << 20, 'x');
  driver.start(files);
  driver.stage(server("s"));
  driver.pass(179s);
  EXPECT_THAT(driver.checks, IsEmpty());
  driver.pass(2s);
  EXPECT_EQ(driver.checks.size(), 1);
}

TEST(Rollout, DoublesTheWaitWhileReloadsKeepComing) {
  Driver driver;
  driver.start();
  for (int i = 0; i < 800; ++i) {
    driver.stage(backend("b" + std::to_string(i)));
    if (!driver.checks.empty()) driver.answer();
    driver.pass(25ms);
  }
  EXPECT_THAT(driver.reloads, ElementsAre(0s, 500ms, 1500ms, 3500ms, 7500ms, 12500ms, 17500ms));
  driver.pass(5s);
  driver.answer();
  EXPECT_TRUE(driver.rollout.settled());

  driver.pass(10s);
  driver.stage(backend("quiet"));
  driver.answer();
  driver.stage(backend("again"));
  EXPECT_EQ(driver.wake_at, driver.now + 500ms);
}

TEST(Rollout, ShipsOnlyServersWhileAChangeIsHeldEvenFromOneChunk) {
  const auto text = [](const std::string& rest) {
    return whole("haproxy.cfg", kDefaults + ("backend web\n" + rest));
  };
  Driver driver;
  driver.start(text("server old 10.0.0.1:1\n"));
  driver.stage(text("server old 10.0.0.1:1\nbackend one\n"));
  driver.stage(text("server new 10.0.0.2:1\nbackend one\nbackend two\nserver late 10.0.0.3:1\n") +
               whole("maps/m", "a b\n"));
  EXPECT_EQ(driver.shipped(), kDefaults + std::string("backend web\nserver new 10.0.0.2:1\n"));
  EXPECT_FALSE(driver.agent.exists("maps/m"));

  driver.answer();
  EXPECT_EQ(driver.shipped(), kDefaults + std::string("backend web\nserver new 10.0.0.2:1\nbackend one\n"));
  driver.pass(500ms);
  driver.answer();
  EXPECT_EQ(driver.agent.files().files(), driver.rollout.staged().files());
}

TEST(Rollout, ShipsNothingWhileThereAreFaults) {
  Driver driver;
  driver.start();
  EXPECT_EQ(driver.stage(config({{"x", "backend web\n"}})).size(), 1);
  EXPECT_EQ(driver.stage(server("s")).size(), 1);
  EXPECT_THAT(driver.shipped(), Not(HasSubstr("server s")));
  EXPECT_THAT(driver.stage(config({{"x", ""}})), IsEmpty());
  EXPECT_THAT(driver.shipped(), HasSubstr("server s"));
  EXPECT_THAT(driver.checks, IsEmpty());
}

TEST(Rollout, WaitsForNewTextAfterAFailedCheck) {
  Driver driver;
  driver.start();
  driver.stage(backend("a") + backend("b"));
  const Fault a{{"haproxy.cfg", "xa"}, "bad"};
  const Fault b{{"haproxy.cfg", "xb"}, "bad"};
  driver.answer(Faults{a});
  driver.stage(backend("a"));
  driver.pass(1h);
  EXPECT_THAT(driver.checks, IsEmpty());

  driver.stage(config({{"xa", ""}}));
  driver.stage(config({{"xb", "backend mended from base\n"}}));
  driver.answer(Faults{b});
  driver.pass(500ms);
  driver.answer(fail("no verdict"));
  EXPECT_THAT(driver.reloads, IsEmpty());
  driver.pass(5s);
  driver.answer();
  EXPECT_THAT(driver.shipped(), HasSubstr("backend mended"));
}

TEST(Rollout, StopsWhenTheCheckBehindFails) {
  Driver driver;
  driver.start();
  driver.stage(server("s"));
  driver.pass(1min);
  driver.answer(Faults{{{"haproxy.cfg", "webs"}, "bad"}});
  driver.stage(edit("maps/routes.map", {{"x", "/x web\n"}}));
  EXPECT_THAT(driver.agent.files().text("maps/routes.map"), Not(HasSubstr("/x")));
  driver.answer();
  EXPECT_TRUE(driver.rollout.settled());
}

TEST(Rollout, NeverShipsAnUncheckedReloadAndEndsAtTheStagedText) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    SCOPED_TRACE(seed);
    World world(seed);
    Random random(seed);
    Driver driver({3, seed % 2 == 0 ? 0 : 4});
    for (int step = 0; step < 60; ++step) {
      ASSERT_THAT(driver.stage(world.step()), IsEmpty());
      if (!driver.checks.empty() && random.one_in(3)) driver.answer(Faults(random.one_in(5) ? 1 : 0));
      driver.pass(random.below(10) * 200ms);
    }
    driver.stage(whole("files/last", "text"));
    for (int round = 0; round < 5; ++round, driver.pass(10s)) {
      while (!driver.checks.empty()) driver.answer();
    }
    EXPECT_TRUE(driver.rollout.settled());
    EXPECT_EQ(driver.agent.files().files(), driver.rollout.staged().files());
  }
}

}  // namespace
}  // namespace tactile::haproxy

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "agent/harness.hpp"
#include "agent/supervisor.hpp"
#include "core/disk.hpp"

namespace tactile::agent {
namespace {

namespace fs = std::filesystem;
using haproxy::config;
using haproxy::edit;
using haproxy::site;
using haproxy::whole;
using ::testing::HasSubstr;
using ::testing::Not;

FileDelta route(const std::string& path) { return edit("maps/routes.map", {{path, path + " web\n"}}); }

class AgentTest : public ::testing::TestWithParam<const char*> {
 protected:
  [[nodiscard]] std::string routes() const { return proxy_.ask("show map maps/routes.map"); }
  [[nodiscard]] std::string on_disk(const std::string& path) const {
    return read_file(proxy_.path(path)).value_or("");
  }

  /// Runs an agent in a process of its own, which is killed once `work` is done.
  void kill_agent_after(const std::function<void()>& work) {
    const pid_t child = ::fork();
    if (child == 0) {
      work();
      std::raise(SIGKILL);
    }
    ::waitpid(child, nullptr, 0);
  }

  Harness proxy_{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Haproxy, AgentTest, haproxy::kSeries);

TEST_P(AgentTest, TakesUpdatesOnlyInOrderAndFromTheLatestTerm) {
  proxy_.start();
  EXPECT_THAT(proxy_.send({5, 1, false, site()}), Is(Outcome::need_snapshot));
  EXPECT_FALSE(proxy_.agent->in_step());
  EXPECT_THAT(proxy_.send({5, 7, true, site()}), Is(Outcome::started));
  EXPECT_TRUE(proxy_.agent->in_step());
  EXPECT_EQ(proxy_.send({5, 8, false, route("/a")}), (Ack{5, 8, Outcome::applied, 1}));
  EXPECT_THAT(proxy_.send({5, 10, false, route("/skipped")}), Is(Outcome::need_snapshot));
  EXPECT_THAT(proxy_.send({6, 9, false, route("/skipped")}), Is(Outcome::need_snapshot));
  EXPECT_THAT(proxy_.send({5, 9, true, site() + route("/skipped")}), Is(Outcome::refused, "term 6"));
  proxy_.agent->submit("junk");
  EXPECT_THAT(proxy_.next_ack(), Is(Outcome::refused));
  EXPECT_EQ(proxy_.send({6, 1, true, site() + route("/a")}), (Ack{6, 1, Outcome::applied, 0}));

  for (std::uint64_t number = 2; number <= 200; ++number) {
    proxy_.agent->submit(encode(Update{6, number, false, route("/n" + std::to_string(number))}));
  }
  while (proxy_.next_ack().sequence < 200) {
  }
  EXPECT_EQ(haproxy::split(routes(), "\n").size(), 201);
}

TEST_P(AgentTest, RefusesAFormerLeaderAfterARestartToo) {
  proxy_.options.keeps_term = true;
  proxy_.start();
  EXPECT_THAT(proxy_.send({6, 1, true, site()}), Is(Outcome::started));
  EXPECT_THAT(proxy_.haproxy_version, ::testing::StartsWith(GetParam()));
  proxy_.agent.reset();
  proxy_.start();
  EXPECT_THAT(proxy_.send({5, 1, true, site()}), Is(Outcome::refused, "term 6"));
}

TEST_P(AgentTest, PacesTheReloadsThatTheControllerHasNot) {
  const auto rule = [](const std::string& name) {
    return config({{"web1", "  http-request set-header " + name + " 1\n"}});
  };
  proxy_.options.reload_interval = 300ms;
  proxy_.snapshot(site());
  EXPECT_THAT(proxy_.delta(rule("first")), Is(Outcome::reloaded));
  EXPECT_THAT(proxy_.delta(route("/a")), Is(Outcome::applied));

  const auto before = std::chrono::steady_clock::now();
  EXPECT_THAT(proxy_.send({1, ++proxy_.sequence, false, rule("paced"), true}), Is(Outcome::reloaded));
  proxy_.agent->submit(encode(Update{1, ++proxy_.sequence, false, rule("second")}));
  const Ack together = proxy_.delta(route("/b"));
  EXPECT_GE(std::chrono::steady_clock::now() - before, 300ms);
  EXPECT_THAT(together, Is(Outcome::reloaded));
  EXPECT_EQ(together.sequence, proxy_.sequence);
  EXPECT_THAT(routes(), HasSubstr("/b web"));
}

TEST_P(AgentTest, RepairsEachKindOfDrift) {
  proxy_.options.drift_interval = 1ms;
  proxy_.snapshot(
      site("unix@https.sock ssl crt-list maps/list") +
      config({{"web1", "  server a 127.0.0.1:9\n  http-request deny if { src -f maps/deny }\n"}}) +
      whole("maps/deny", "10.0.0.1\n") + whole("maps/list", "ssl/a.pem a.test\nssl/b.pem b.test\n") +
      whole("ssl/a.pem", haproxy::key_pair("a")) + whole("ssl/b.pem", haproxy::key_pair("b")));
  const std::vector<std::pair<haproxy::Batch, std::string>> cases = {
      {{{"set server web/a addr 127.0.0.2"}}, "web/a was changed"},
      {{{"set server web/a state drain"}}, "web/a was changed"},
      {{{"set server web/a weight 5"}}, "web/a was changed"},
      {{{"add server web/b 127.0.0.1:9"}}, "web/b was added"},
      {{{"set map maps/routes.map /web/ missing"}}, "routes.map was changed"},
      {{{"add map maps/routes.map /more web"}}, "routes.map was changed"},
      {{{"clear acl maps/deny"}}, "deny was changed"},
      {{{"del ssl crt-list maps/list ssl/b.pem"}}, "list was changed"},
      {{{"set ssl cert ssl/b.pem <<\n" + haproxy::key_pair("c")}, {"commit ssl cert ssl/b.pem"}},
       "b.pem was replaced"}};
  for (const auto& [damage, reason] : cases) {
    {
      // HAProxy locks its certificates while the agent reads them, and after a clash 3.4 may keep them
      // locked.
      const auto held = proxy_.hold();
      ASSERT_TRUE(haproxy::Runtime::connect(proxy_.options.directory).value().ask(damage));
    }
    EXPECT_THAT(proxy_.next_ack(), Is(Outcome::reloaded, reason));
  }
  EXPECT_EQ(haproxy::split(routes(), "\n").size(), 1);

  fs::remove(proxy_.path("maps/deny"));
  EXPECT_TRUE(eventually([&] { return on_disk("maps/deny") == "10.0.0.1\n"; }));
}

TEST_P(AgentTest, CountsTheEntriesOfAListThatItCannotRead) {
  proxy_.options.drift_interval = 1ms;
  proxy_.snapshot(site() + edit("maps/routes.map", {{"long", "/long " + std::string(16'370, 'v') + "\n"}}));
  ASSERT_EQ(proxy_.ask("del map maps/routes.map /web/"), "");
  EXPECT_THAT(proxy_.next_ack(), Is(Outcome::reloaded, "routes.map has lost entries"));
}

TEST_P(AgentTest, LeavesAMapThatARuleEdits) {
  proxy_.options.drift_interval = 1ms;
  proxy_.snapshot(site() + whole("maps/seen", "") +
                  config({{"web1", "  http-request set-map(maps/seen) %[src] %[src,map(maps/seen)]\n"}}));
  ASSERT_EQ(proxy_.ask("add map maps/seen a b"), "");
  // Files are repaired as a round begins, so a whole round lies between two repairs.
  ASSERT_TRUE(write_file(proxy_.path("maps/routes.map"), ""));
  for (int round = 0; round < 2; ++round) {
    ASSERT_TRUE(eventually([&] { return !on_disk("maps/routes.map").empty(); }));
    fs::remove(proxy_.path("maps/routes.map"));
  }
  EXPECT_THAT(proxy_.ask("show map maps/seen"), HasSubstr(" a b"));
}

TEST_P(AgentTest, WritesFilesLazilyAndOnStopping) {
  proxy_.options.write_delay = 1h;
  proxy_.snapshot(site() + whole("ssl/a.pem", haproxy::key_pair("a")) + whole("files/old", "x"));
  EXPECT_EQ(fs::status(proxy_.path("ssl/a.pem")).permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
  ASSERT_TRUE(eventually([&] { return fs::exists(proxy_.path("state/agent.seal")); }));
  proxy_.snapshot(site() + route("/a"));
  EXPECT_THAT(on_disk("maps/routes.map"), Not(HasSubstr("/a web")));
  const int worker = proxy_.workers().current;
  proxy_.agent.reset();
  EXPECT_THAT(on_disk("maps/routes.map"), HasSubstr("/a web"));
  EXPECT_FALSE(fs::exists(proxy_.path("files/old")));
  EXPECT_FALSE(net::Process::find(worker));
}

TEST_P(AgentTest, ReloadsWhenACommandIsRefused) {
  proxy_.snapshot(site());
  ASSERT_EQ(proxy_.ask("del map maps/routes.map /web/"), "");
  EXPECT_THAT(proxy_.delta(edit("maps/routes.map", {{"web", "/web/ missing\n"}})),
              Is(Outcome::reloaded, "refused `set map maps/routes.map`: "));
  EXPECT_THAT(routes(), HasSubstr("/web/ missing"));
  EXPECT_THAT(proxy_.delta(route("/a")), Is(Outcome::applied));
  EXPECT_THAT(routes(), HasSubstr("/a web"));
}

TEST_P(AgentTest, KeepsTheLastGoodFilesWhenAReloadIsRefused) {
  proxy_.snapshot(site());
  proxy_.delta(route("/good"));
  const int worker = proxy_.workers().current;
  EXPECT_THAT(proxy_.delta(config({{"x", "  bogus\n"}}) + route("/later")), Is(Outcome::failed, "'bogus'"));
  EXPECT_TRUE(proxy_.agent->in_step());
  EXPECT_THAT(on_disk("haproxy.cfg"), Not(HasSubstr("bogus")));
  EXPECT_EQ(on_disk("maps/routes.map"), "/good web\n/web/ web\n");
  EXPECT_THAT(proxy_.delta(config({{"x", "backend web\n"}})), Is(Outcome::failed, "defined twice"));
  EXPECT_THAT(proxy_.delta(config({{"x", ""}})), Is(Outcome::applied));
  EXPECT_THAT(routes(), HasSubstr("/later web"));
  EXPECT_EQ(proxy_.workers().current, worker);
}

TEST_P(AgentTest, UndoesAHalfAppliedChangeThatHaproxyCannotLoad) {
  proxy_.snapshot(site());
  EXPECT_THAT(
      proxy_.delta(config({{"web1", "  server a 127.0.0.1:9\n  server b 127.0.0.1:9 proto bogus\n"}}) +
                   route("/a")),
      Is(Outcome::failed, "bogus"));
  EXPECT_TRUE(proxy_.agent->in_step());
  EXPECT_THAT(proxy_.ask("show servers state"), Not(HasSubstr("127.0.0.1")));
  EXPECT_THAT(routes(), Not(HasSubstr("/a web")));
}

TEST_P(AgentTest, RestartsHaproxyWithTheLatestText) {
  proxy_.snapshot(site());
  proxy_.delta(route("/a"));
  net::Process::find(proxy_.workers().current).value().signal(SIGKILL);
  EXPECT_THAT(proxy_.next_ack().reason, HasSubstr("went away"));
  EXPECT_THAT(routes(), HasSubstr("/a web"));

  const int master = haproxy::to_number(on_disk("state/agent.haproxy.pid")).value();
  net::Process::find(master).value().signal(SIGKILL);
  EXPECT_THAT(proxy_.next_ack(), Is(Outcome::started, "went away"));
  EXPECT_THAT(routes(), HasSubstr("/a web"));
}

TEST_P(AgentTest, RepairsAReloadMadeBehindItsBack) {
  proxy_.options.write_delay = 1h;
  proxy_.snapshot(site());
  ASSERT_TRUE(eventually([&] { return fs::exists(proxy_.path("state/agent.seal")); }));
  proxy_.delta(route("/a"));
  ASSERT_THAT(haproxy::reload(proxy_.options.directory).value(), ::testing::IsEmpty());
  EXPECT_THAT(proxy_.next_ack(), Is(Outcome::reloaded));
  EXPECT_THAT(routes(), HasSubstr("/a web"));
}

TEST_P(AgentTest, ReconnectsToAWorkerThatHungUp) {
  proxy_.snapshot(site());
  auto own = haproxy::Runtime::connect(proxy_.options.directory).value();
  const auto ask = [&](const std::string& command) { return own.ask({{command}}).value().at(0); };
  const auto sessions = [&] {
    const std::string listing = ask("show sess");
    std::map<int, std::string> by_id;
    for (const std::string_view line : haproxy::split(listing, "\n")) {
      const std::string handle(line.substr(0, line.find(':')));
      const std::string details = ask("show sess " + handle);
      if (!haproxy::contains(line, "fe=GLOBAL") || !haproxy::contains(details, " id=")) continue;
      by_id[std::stoi(details.substr(details.find(" id=") + 4))] = handle;
    }
    return by_id;
  };
  const auto before = sessions();
  ASSERT_EQ(before.size(), 2);
  ASSERT_EQ(ask("shutdown session " + before.begin()->second), "");
  ASSERT_TRUE(eventually([&] { return sessions().rbegin()->first > before.rbegin()->first; }));
  EXPECT_THAT(proxy_.delta(route("/a")), Is(Outcome::applied));
}

TEST_P(AgentTest, RefusesASecondAgent) {
  proxy_.start();
  EXPECT_THAT(Agent::start(proxy_.options, {}).error().message, HasSubstr("another agent"));
}

TEST_P(AgentTest, AdoptsASealedHaproxyWithoutAReload) {
  kill_agent_after([&] {
    proxy_.options.write_delay = 10ms;
    proxy_.options.grace_period = 1h;
    proxy_.snapshot(site() + config({{"web1", "  server old 127.0.0.1:9\n"}}));
    proxy_.delta(config({{"web1", ""}}) + route("/a"));
    eventually([&] { return haproxy::contains(on_disk("state/agent.seal"), "old"); });
  });
  const int worker = proxy_.workers().current;
  EXPECT_EQ(proxy_.snapshot(site() + route("/a") + route("/b")), (Ack{1, 1, Outcome::applied, 1}));
  EXPECT_TRUE(eventually([&] { return !haproxy::contains(proxy_.ask("show servers state"), " old "); }));
  EXPECT_EQ(proxy_.workers().current, worker);
  auto process = net::Process::find(worker).value();
  proxy_.agent.reset();
  EXPECT_TRUE(process.wait(10s));
}

TEST_P(AgentTest, ReloadsAnAdoptedHaproxyThatIsAheadOfItsFiles) {
  kill_agent_after([&] {
    proxy_.options.write_delay = 1h;
    proxy_.snapshot(site());
    eventually([&] { return fs::exists(proxy_.path("state/agent.seal")); });
    proxy_.delta(route("/unwritten"));
  });
  ASSERT_THAT(routes(), HasSubstr("/unwritten"));
  EXPECT_THAT(proxy_.snapshot(site()), Is(Outcome::reloaded, "may differ from its files"));
  EXPECT_THAT(routes(), Not(HasSubstr("/unwritten")));
}

TEST_P(AgentTest, WorksBesideAnHaproxyThatSomethingElseRuns) {
  Supervisor container(*std::exchange(proxy_.options.haproxy, std::nullopt), proxy_.options.directory);
  EXPECT_THAT(proxy_.snapshot(site()), Is(Outcome::failed, "master.sock"));
  EXPECT_TRUE(container.start());
  EXPECT_THAT(proxy_.next_ack(), Is(Outcome::reloaded));
  EXPECT_THAT(proxy_.delta(route("/a")), Is(Outcome::applied));
  proxy_.agent.reset();
  EXPECT_THAT(routes(), HasSubstr("/a web"));

  ASSERT_TRUE(write_file(proxy_.path("maps/routes.map"), "/edited web\n"));
  EXPECT_THAT(proxy_.snapshot(site()), Is(Outcome::reloaded, "may differ from its files"));
  proxy_.agent.reset();
  container.stop(1s);
}

}  // namespace
}  // namespace tactile::agent

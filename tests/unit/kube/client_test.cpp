#include "kube/client.hpp"

#include <gmock/gmock.h>

#include <optional>

#include "kube/watcher.hpp"
#include "kube/write_queue.hpp"
#include "net/scripted_server.hpp"

namespace tactile::kube {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string metadata(std::string_view name, int version) {
  return fmt::format(R"("metadata":{{"name":"{}","namespace":"n","resourceVersion":"{}"}})", name, version);
}

std::string page(std::string_view name, int version, std::string_view next = "") {
  return fmt::format(
      R"({{"kind":"ServiceList","apiVersion":"v1","metadata":{{"resourceVersion":"{}","continue":"{}"}},"items":[{{{}}}]}})",
      version, next, metadata(name, version));
}

std::string event(std::string_view type, std::string_view name, int version) {
  return fmt::format(R"({{"type":"{}","object":{{"kind":"Service","apiVersion":"v1",{}}}}})", type,
                     metadata(name, version)) +
         "\n";
}

struct WithClient : testing::Test {
  net::EventLoop loop;
  net::ScriptedServer server{loop};
  Client client{loop, {.server = server.url()}};
};

struct Watch : WithClient {
  void start() {
    watcher.emplace(
        client, options, [this](store::ChangeSet set) { changes.push_back(std::move(set)); },
        [this](const ApiError& error) { errors.push_back(error.message); });
  }

  /// Lists "a" at version 1, and returns the watch that follows.
  net::ScriptedServer::Peer& start_watching() {
    start();
    server.next().reply(200, page("a", 1));
    return server.next();
  }

  /// The next change set, such as "all +a" or "+b -a".
  std::string next_changes() {
    run_until(loop, [this] { return seen < changes.size(); });
    const store::ChangeSet& set = changes[seen++];
    std::string text = set.complete ? "all" : "some";
    for (const auto& [key, object] : set.objects) text += (object.is_undefined() ? " -" : " +") + key.name;
    return text;
  }

  WatchOptions options{.resource = {"v1", "services"}, .backoff = {1ms, 2ms}};
  std::vector<store::ChangeSet> changes;
  std::size_t seen = 0;
  std::vector<std::string> errors;
  std::optional<Watcher> watcher;
};

TEST_F(Watch, AnExpiredPageTokenStartsTheListAfresh) {
  options.label_selector = "app in (a,b)";
  options.field_selector = "type=x";
  start();
  server.next().reply(200, page("stale", 1, "t/1"));
  auto& second = server.next();
  EXPECT_EQ(second.line(),
            "GET "
            "/api/v1/"
            "services?continue=t%2F1&fieldSelector=type%3Dx&labelSelector=app%20in%20%28a%2Cb%29&limit=500");
  second.reply(410, R"({"kind":"Status"})");

  auto& again = server.next();
  EXPECT_THAT(again.line(), Not(HasSubstr("continue")));
  again.reply(200, page("a", 2, "t2"));
  server.next().reply(500, "a failed page is asked for again");
  server.next().reply(200, page("b", 2));
  EXPECT_EQ(next_changes(), "all +a +b");
  EXPECT_THAT(server.next().line(), AllOf(HasSubstr("resourceVersion=2"), HasSubstr("labelSelector=")));
}

TEST_F(Watch, ACutStreamResumesFromItsLastWholeEvent) {
  auto& first = start_watching();
  EXPECT_EQ(next_changes(), "all +a");
  const std::string split = event("DELETED", "a", 3);
  first.stream(event("ADDED", "b", 2) + split.substr(0, 20));
  EXPECT_EQ(next_changes(), "some +b");
  first.stream(split.substr(20) + event("BOOKMARK", "", 9) + event("ADDED", "lost", 10).substr(0, 30));
  first.cut();
  EXPECT_EQ(next_changes(), "some -a");

  auto& second = server.next();
  EXPECT_EQ(second.line(),
            "GET /api/v1/services?allowWatchBookmarks=true&resourceVersion=9&timeoutSeconds=60&watch=true");
  second.stream(event("ADDED", "c", 10));
  EXPECT_EQ(next_changes(), "some +c");
}

TEST_F(Watch, AListedObjectIsIdenticalToAWatchedOne) {
  start_watching().stream(event("MODIFIED", "a", 1));
  run_until(loop, [this] { return changes.size() == 2; });
  EXPECT_TRUE(identical(changes[0].objects.at({"n", "a"}), changes[1].objects.at({"n", "a"})));
}

TEST_F(Watch, ListsAgainWhenTheWatchCannotGoOn) {
  auto* watch = &start_watching();
  EXPECT_EQ(next_changes(), "all +a");
  for (
      const std::string line :
      {R"({"type":"ERROR","object":{"code":410}})", "not JSON", R"({"type":"ADDED"})",
       R"({"type":"ERROR","object":{"code":504,"details":{"causes":[{"reason":"ResourceVersionTooLarge"}]}}})"}) {
    watch->stream(line + "\n");
    server.next().reply(200, page("b", 5));
    EXPECT_EQ(next_changes(), "all +b") << line;
    watch = &server.next();
  }
}

TEST_F(Watch, ListsAgainAfterAnOutage) {
  start_watching().cut();
  server.next().reply(503, "");
  EXPECT_THAT(server.next().line(), testing::Not(HasSubstr("watch=true")));
}

TEST_F(Watch, ASilentWatchIsReplaced) {
  options.watch_duration = 1s;
  auto& silent = start_watching();
  EXPECT_THAT(server.next().line(), HasSubstr("resourceVersion=1&"));
  EXPECT_TRUE(silent.closed());
  EXPECT_THAT(errors, ElementsAre("cannot watch services: no answer from the server in 1250 ms"));
}

TEST_F(Watch, WaitsAsLongAsTheServerAsks) {
  auto& refused = start_watching();
  const auto before = net::Clock::now();
  refused.reply(429, "Too many requests", "Retry-After: 1\r\n");
  server.next();
  EXPECT_GE(net::Clock::now() - before, 1s);
}

TEST_F(Watch, FailuresNameTheVerbAndResourceAndNeverPassForAnEmptyList) {
  options.resource = {"example.test/v1", "teams"};
  start();
  server.next().reply(403, R"({"kind":"Status","message":"denied"})");
  server.next().reply(200, "{}");
  EXPECT_EQ(server.next().line(), "GET /apis/example.test/v1/teams?limit=500");
  EXPECT_THAT(errors, ElementsAre("cannot list teams.example.test: HTTP 403: denied", HasSubstr("no list")));
  EXPECT_TRUE(changes.empty());
}

TEST(Backoff, DoublesUpToItsLimitAndStartsOver) {
  Backoff backoff(100ms, 400ms);
  for (const auto most : {100ms, 200ms, 400ms, 400ms}) {
    EXPECT_THAT(backoff.next(), AllOf(testing::Ge(most / 2), testing::Le(most)));
  }
  backoff.reset();
  EXPECT_LE(backoff.next(), 100ms);
}

struct Writes : WithClient {
  void put(const std::string& name, const std::string& body) {
    queue.put(
        name, {.verb = Verb::apply, .resource = {"v1", "pods"}, .object = {"n", name}, .body = body},
        [this, body](const auto& answer) { done.push_back(body + (answer ? " written" : " refused")); });
  }
  std::string answer_next(int status) {
    auto& peer = server.next();
    peer.reply(status, "{}");
    return peer.body();
  }

  std::vector<std::string> done;
  WriteQueue queue{client, {.interval = 20ms, .backoff = {1ms, 1ms}}};
};

TEST_F(Writes, TheLatestPerKeyGoesOutAtThePace) {
  const auto before = net::Clock::now();
  put("a", "a1");
  put("b", "dropped");
  put("c", "c1");
  put("a", "a2");
  queue.drop("b");
  EXPECT_EQ(answer_next(200), "a2");
  EXPECT_EQ(answer_next(200), "c1");
  EXPECT_GE(net::Clock::now() - before, 20ms);
}

TEST_F(Writes, AFailureThatMayPassIsRepeatedBehindTheOthers) {
  put("a", "a1");
  put("b", "b1");
  EXPECT_EQ(answer_next(503), "a1");
  EXPECT_EQ(answer_next(422), "b1");
  EXPECT_EQ(answer_next(200), "a1");
  run_until(loop, [this] { return done.size() == 2; });
  EXPECT_THAT(done, ElementsAre("b1 refused", "a1 written"));
}

TEST_F(Writes, AFailedWriteNeverOvertakesItsReplacement) {
  put("a", "old");
  auto& under_way = server.next();
  put("a", "new");
  under_way.reply(503, "");
  EXPECT_EQ(answer_next(200), "new");
  put("b", "next");
  EXPECT_EQ(answer_next(200), "next");
}

}  // namespace
}  // namespace tactile::kube

#include <gmock/gmock.h>

#include <csignal>
#include <future>
#include <optional>

#include "net/http_client.hpp"
#include "net/http_server.hpp"
#include "net/scripted_server.hpp"

namespace tactile::net {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(EventLoop, AThreadRunsTasksInOrder) {
  std::vector<int> order;
  std::promise<std::thread::id> ran_on;
  LoopThread thread("test");
  thread.loop().post_after(2ms, [&] { ran_on.set_value(std::this_thread::get_id()); });
  EXPECT_NE(ran_on.get_future().get(), std::this_thread::get_id());

  std::promise<void> done;
  for (const int number : {1, 2, 3}) thread.loop().post([&order, number] { order.push_back(number); });
  thread.loop().post([&] { done.set_value(); });
  done.get_future().wait();
  EXPECT_THAT(order, ElementsAre(1, 2, 3));
}

TEST(EventLoop, ATimerThatHasExpiredCanStillBeCalledOff) {
  EventLoop loop;
  std::vector<std::string> ran;
  Timer first(loop);
  Timer cancelled(loop);
  Timer replaced(loop);
  std::optional<Timer> destroyed(loop);
  first.start(-1s, [&] {
    cancelled.cancel();
    destroyed.reset();
    replaced.start(1ms, [&] { ran.emplace_back("replacement"); });
  });
  for (Timer* timer : {&cancelled, &replaced, &*destroyed})
    timer->start(0s, [&] { ran.emplace_back("stale"); });
  run_until(loop, [&] { return !ran.empty(); });
  EXPECT_THAT(ran, ElementsAre("replacement"));
}

TEST(EventLoop, ReportsASignal) {
  EventLoop loop;
  int caught = 0;
  loop.on_signal({SIGUSR1}, [&](int signal) { caught = signal; });
  raise(SIGUSR1);
  run_until(loop, [&] { return caught != 0; });
  EXPECT_EQ(caught, SIGUSR1);
}

struct Http : testing::Test {
  using Outcome = std::optional<Result<HttpResponse>>;

  HttpClient::Handle send(HttpRequest request, Outcome& outcome, HttpClient::OnData on_data = nullptr) {
    return client.send(
        std::move(request), [&](auto response) { outcome = std::move(response); }, std::move(on_data));
  }

  Result<HttpResponse> fetch(HttpRequest request) {
    Outcome outcome;
    const auto handle = send(std::move(request), outcome);
    run_until(loop, [&] { return outcome.has_value(); });
    return *outcome;
  }

  EventLoop loop;
  HttpClient client{loop};
  ScriptedServer scripted{loop};
  std::unique_ptr<HttpServer> echo =
      HttpServer::listen(loop, "127.0.0.1", 0, [this](const auto& request, const auto& respond) {
        loop.post([=] { respond({201, request.method + " " + request.path + " " + request.body}); });
      }).value();
  std::string echo_url = fmt::format("http://127.0.0.1:{}", echo->port());
};

TEST_F(Http, ClientAndServerExchangeBodies) {
  for (const std::string& body : {std::string("small"), std::string(500'000, 'x')}) {
    const auto response = fetch({.method = "PATCH", .url = echo_url + "/a?b=c", .body = body});
    ASSERT_TRUE(response) << response.error().message;
    EXPECT_EQ(response->status, 201);
    EXPECT_TRUE(response->body == "PATCH /a " + body);
  }
}

TEST_F(Http, TheServerRefusesALargeBody) {
  EXPECT_EQ(fetch({.method = "POST", .url = echo_url, .headers = {"Content-Length: 2000000"}}).value().status,
            413);
}

TEST_F(Http, APortIsTakenUntilItsServerGoes) {
  const int port = echo->port();
  const auto second = HttpServer::listen(loop, "127.0.0.1", port, nullptr);
  ASSERT_FALSE(second);
  EXPECT_THAT(second.error().message, HasSubstr(fmt::format("{}: Address already in use", port)));
  echo.reset();
  EXPECT_TRUE(HttpServer::listen(loop, "127.0.0.1", port, nullptr));
}

TEST_F(Http, TheClientRefusesALargeResponse) {
  const auto response = fetch({.url = echo_url + "/long/path", .max_response_bytes = 10});
  ASSERT_FALSE(response);
  EXPECT_EQ(response.error().message, "the response is larger than 10 bytes");
}

TEST_F(Http, AFailureDoesNotSayHowLongItTook) {
  echo.reset();
  const auto response = fetch({.url = echo_url});
  ASSERT_FALSE(response);
  EXPECT_THAT(response.error().message, testing::ContainsRegex("port [0-9]+: "));
}

TEST_F(Http, AHeaderCannotHoldALineBreak) {
  const auto response = fetch({.url = echo_url, .headers = {"Authorization: secret\r\nOther: x"}});
  ASSERT_FALSE(response);
  EXPECT_EQ(response.error().message, "a header holds a line break");
}

TEST_F(Http, AStreamArrivesAsItIsSentAndACutIsAnError) {
  Outcome outcome;
  std::string seen;
  const auto handle = send({.url = scripted.url()}, outcome, [&](std::string_view bytes) { seen += bytes; });
  auto& peer = scripted.next();
  peer.stream("one");
  run_until(loop, [&] { return seen == "one"; });
  EXPECT_FALSE(outcome);
  peer.stream("two");
  peer.cut();
  run_until(loop, [&] { return outcome.has_value(); });
  EXPECT_EQ(seen, "onetwo");
  EXPECT_FALSE(*outcome);
}

TEST_F(Http, ARefusedStreamIsCollected) {
  Outcome outcome;
  const auto handle = send({.url = scripted.url()}, outcome, [](auto) { FAIL(); });
  scripted.next().reply(429, "later", "Retry-After: 7\r\n");
  run_until(loop, [&] { return outcome.has_value(); });
  EXPECT_EQ(outcome->value().body, "later");
  EXPECT_EQ(outcome->value().retry_after, 7s);
}

TEST_F(Http, ACallbackMayCancelItsOwnRequest) {
  Outcome outcome;
  HttpClient::Handle handle = send({.url = scripted.url()}, outcome, [&](auto) { handle.reset(); });
  auto& peer = scripted.next();
  peer.stream("one");
  peer.stream("");
  run_until(loop, [&] { return peer.closed(); });
  EXPECT_FALSE(outcome);
}

TEST_F(Http, SilenceEndsEveryRequestAndTheClientCarriesOn) {
  Outcome patient;
  const auto handle = send({.url = scripted.url()}, patient);
  scripted.next();
  const auto hasty = fetch({.url = scripted.url(), .timeout = 20ms});
  ASSERT_FALSE(hasty);
  EXPECT_EQ(hasty.error().message, "no answer from the server in 20 ms");
  ASSERT_TRUE(patient);
  EXPECT_FALSE(*patient);
  EXPECT_EQ(fetch({.url = echo_url}).value().status, 201);
}

TEST_F(Http, AProxyGetsTheRequest) {
  Outcome outcome;
  const auto handle = send({.url = echo_url + "/x", .connection = {.proxy_url = scripted.url()}}, outcome);
  EXPECT_EQ(scripted.next().line(), "GET " + echo_url + "/x");
}

TEST_F(Http, AServerNameChangesNeitherTheAddressNorTheHost) {
  Outcome outcome;
  const auto handle = send({.url = scripted.url(), .connection = {.server_name = "api.invalid"}}, outcome);
  EXPECT_THAT(scripted.next().head(), HasSubstr("Host: 127.0.0.1:"));
}

}  // namespace
}  // namespace tactile::net

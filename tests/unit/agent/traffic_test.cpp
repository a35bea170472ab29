#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

#include <atomic>

#include "agent/harness.hpp"

namespace tactile::agent {
namespace {

using haproxy::config;
using haproxy::edit;
using haproxy::site;
using ::testing::HasSubstr;

sockaddr_in loopback(int port) { return {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}}; }

/// A port that the system picks.
struct Listener {
  Listener() {
    sockaddr_in address = loopback(0);
    socklen_t size = sizeof(address);
    EXPECT_EQ(::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
    ::listen(socket.get(), 16);
    port = ntohs(address.sin_port);
  }
  [[nodiscard]] std::string address() const { return fmt::format("127.0.0.1:{}", port); }

  net::Descriptor socket{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
  int port;
};

struct Connection {
  static Connection to(int port) {
    net::Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_in address = loopback(port);
    EXPECT_EQ(::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)), 0);
    return {std::move(socket)};
  }
  void send(std::string_view text) const { ::send(socket.get(), text.data(), text.size(), MSG_NOSIGNAL); }
  /// Up to a blank line, or what came before the connection ended.
  [[nodiscard]] std::string receive() const {
    std::string text;
    std::array<char, 1024> buffer{};
    while (!text.ends_with("\r\n\r\n") && socket.wait(POLLIN, std::chrono::steady_clock::now() + 20s) != 0) {
      const ssize_t count = ::recv(socket.get(), buffer.data(), buffer.size(), 0);
      if (count <= 0) break;
      text.append(buffer.data(), count);
    }
    return text;
  }
  [[nodiscard]] std::string get(const std::string& path) const {
    send("GET " + path + " HTTP/1.1\r\nhost: a\r\n\r\n");
    return receive();
  }

  net::Descriptor socket;
};

class Traffic : public ::testing::TestWithParam<const char*> {
 protected:
  Traffic() : origin_(GetParam()), proxy_(GetParam()) {
    origin_.snapshot(config({{"a", haproxy::kDefaults},
                             {"b", fmt::format("frontend f\n  bind 127.0.0.1:{}\n", origin_port_)},
                             {"c", "  http-request return status 200\n"}}));
  }
  void start(const FileDelta& more) {
    ASSERT_THAT(proxy_.snapshot(site(fmt::format("127.0.0.1:{}", port_)) + more), Is(Outcome::started));
  }
  [[nodiscard]] std::string server(const std::string& name) const {
    return fmt::format("  server {} 127.0.0.1:{}\n", name, origin_port_);
  }
  [[nodiscard]] std::string get(const std::string& path) const { return Connection::to(port_).get(path); }

  int origin_port_ = Listener().port;
  int port_ = Listener().port;
  Harness origin_;
  Harness proxy_;
};
INSTANTIATE_TEST_SUITE_P(Haproxy, Traffic, haproxy::kSeries);

TEST_P(Traffic, NoRequestFailsWhileServersBackendsAndWorkersChange) {
  proxy_.options.grace_period = 500ms;
  start(config({{"web1", server("s")}}));
  std::atomic<int> requests = 0;
  const auto client = [&](const std::stop_token& stop) {
    for (Connection connection = Connection::to(port_); !stop.stop_requested(); ++requests) {
      const std::string response = connection.get("/web/");
      EXPECT_THAT(response, HasSubstr(" 200 "));
      if (!response.starts_with("HTTP") || haproxy::contains(response, "close"))
        connection = Connection::to(port_);
    }
  };
  const std::array<std::jthread, 3> clients{std::jthread(client), std::jthread(client), std::jthread(client)};
  for (int i = 1; i <= 60; ++i) {
    // Names recur, so some come back while they drain.
    const std::string name = "n" + std::to_string(i % 7);
    FileDelta delta = config({{"web1", server(name)}});
    if (i % 3 == 0) {
      delta = delta + config({{"web", "backend " + name + " from base\n"}}) +
              edit("maps/routes.map", {{"web", "/web/ " + name + "\n"}});
    }
    if (i % 20 == 0) delta = delta + config({{"c", fmt::format("  retries {}\n", i)}});
    const Ack ack = proxy_.delta(delta);
    const bool is_new_on_old_series =
        std::string_view(GetParam()) == "3.0" && haproxy::contains(ack.reason, "3.4");
    EXPECT_THAT(ack, Is(i % 20 == 0 || is_new_on_old_series ? Outcome::reloaded : Outcome::applied));
    const int target = requests + 30;
    ASSERT_TRUE(eventually([&] { return requests > target; }));
  }
}

TEST_P(Traffic, AWebSocketOutlivesItsServerAndBackend) {
  const Listener pod;
  start(config({{"web1", "  server pod " + pod.address() + "\n"}}));
  const Connection client = Connection::to(port_);
  client.send(
      "GET /web/ HTTP/1.1\r\nhost: a\r\nconnection: upgrade\r\nupgrade: websocket\r\nsec-websocket-key: "
      "AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n");
  ASSERT_NE(pod.socket.wait(POLLIN, std::chrono::steady_clock::now() + 20s), 0);
  Connection upstream{net::Descriptor(::accept4(pod.socket.get(), nullptr, nullptr, SOCK_CLOEXEC))};
  ASSERT_THAT(upstream.receive(), HasSubstr("websocket"));
  upstream.send(
      "HTTP/1.1 101 Switching Protocols\r\nconnection: upgrade\r\nupgrade: websocket\r\n"
      "sec-websocket-accept: ICX+Yqv66kxgM0FcWaLWlFLwTAI=\r\n\r\n");
  ASSERT_THAT(client.receive(), HasSubstr(" 101 "));

  EXPECT_THAT(proxy_.delta(config({{"web1", server("next")}})), Is(Outcome::applied));
  EXPECT_THAT(get("/web/"), HasSubstr(" 200 "));
  EXPECT_THAT(proxy_.delta(config({{"web", ""}, {"web1", ""}}) + edit("maps/routes.map", {{"web", ""}})),
              Is(Outcome::applied));
  EXPECT_THAT(get("/web/"), HasSubstr(" 404 "));
  ASSERT_TRUE(eventually([&] { return !haproxy::contains(proxy_.ask("show servers state"), " next "); }));
  upstream.send("still here\r\n\r\n");
  EXPECT_EQ(client.receive(), "still here\r\n\r\n");

  EXPECT_THAT(proxy_.delta(site(fmt::format("127.0.0.1:{}", port_)) + config({{"web1", server("pod")}})),
              Is(Outcome::applied));
  EXPECT_THAT(get("/web/"), HasSubstr(" 200 "));
  EXPECT_THAT(proxy_.delta(config({{"web1", ""}})), Is(Outcome::applied));
  upstream.socket = net::Descriptor();
  ::shutdown(client.socket.get(), SHUT_RDWR);
  EXPECT_TRUE(eventually([&] { return !haproxy::contains(proxy_.ask("show servers state"), " pod "); }));
}

TEST_P(Traffic, OldWorkersAreReportedAndCapped) {
  proxy_.options.max_old_workers = 2;
  start({});
  std::vector<Connection> idle;
  for (std::uint64_t reloads = 1; reloads <= 3; ++reloads) {
    idle.push_back(Connection::to(port_));
    ASSERT_THAT(idle.back().get("/"), HasSubstr(" 404 "));
    const Ack ack = proxy_.delta(config({{"c", fmt::format("  retries {}\n", reloads)}}));
    EXPECT_EQ(ack.old_workers, std::min<std::uint64_t>(reloads, 2));
  }
  EXPECT_EQ(idle[0].receive(), "");
  EXPECT_THAT(idle[1].get("/"), HasSubstr(" 404 "));
}

TEST_P(Traffic, AnAddressInUseIsTriedOnlyOnce) {
  const Listener taken;
  start({});
  EXPECT_THAT(proxy_.delta(config({{"c", "frontend other\n  bind " + taken.address() + "\n"}})),
              Is(Outcome::failed, "cannot bind"));
  const auto failed_reloads = [&] {
    auto master = net::UnixSocket::connect(proxy_.path("master.sock")).value();
    return master.exchange("show proc; quit\n", 5s).value();
  };
  EXPECT_THAT(proxy_.delta(config({{"web1", server("s")}})), Is(Outcome::failed, "cannot bind"));
  EXPECT_THAT(failed_reloads(), HasSubstr("[failed: 1]"));
  EXPECT_THAT(proxy_.delta(config({{"c", ""}})), Is(Outcome::applied));
  EXPECT_THAT(get("/web/"), HasSubstr(" 200 "));
}

TEST_P(Traffic, TheFirstStartIsRetriedUntilItsPortIsFree) {
  std::optional<Listener> taken(std::in_place);
  port_ = taken->port;
  EXPECT_THAT(proxy_.snapshot(site(taken->address())), Is(Outcome::failed, "cannot bind"));
  EXPECT_FALSE(proxy_.agent->in_step());
  taken.reset();
  EXPECT_THAT(proxy_.next_ack(), Is(Outcome::started));
  EXPECT_THAT(get("/"), HasSubstr(" 404 "));
}

}  // namespace
}  // namespace tactile::agent

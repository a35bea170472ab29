#include <fcntl.h>
#include <openssl/ssl.h>

#include "agent/harness.hpp"

namespace tactile::agent {
namespace {

using haproxy::config;
using haproxy::key_pair;
using haproxy::split;
using haproxy::whole;
using haproxy::World;

/// The common name of the certificate that HAProxy serves for `host`.
std::string served_certificate(const Harness& proxy, const std::string& host) {
  static SSL_CTX* const context = SSL_CTX_new(TLS_client_method());
  const auto socket = net::UnixSocket::connect(proxy.path("https.sock")).value();
  ::fcntl(socket.descriptor(), F_SETFL, 0);
  const std::unique_ptr<SSL, decltype(&SSL_free)> tls(SSL_new(context), SSL_free);
  SSL_set_fd(tls.get(), socket.descriptor());
  SSL_set_tlsext_host_name(tls.get(), host.c_str());
  if (SSL_connect(tls.get()) != 1) return "(refused)";
  std::array<char, 64> name{};
  X509_NAME_get_text_by_NID(X509_get_subject_name(SSL_get0_peer_certificate(tls.get())), NID_commonName,
                            name.data(), name.size());
  return name.data();
}

/// What HAProxy does, as sorted lines. Unless `settled`, it leaves out what may wait for a grace period.
std::set<std::string> behaviour(const Harness& proxy, const World& world, bool settled) {
  auto runtime = haproxy::Runtime::connect(proxy.options.directory).value();
  const auto ask = [&](const std::string& command) { return runtime.ask({{command}}).value().at(0); };
  std::set<std::string> facts;

  const std::string backends = ask("show backend");
  for (const std::string_view name : split(backends, "\n")) {
    if (world.has_backend(std::string(name)) || (settled && runtime.version().has_runtime_backends())) {
      facts.insert(fmt::format("backend {}", name));
    }
  }
  const std::string servers = ask("show servers state");
  for (const std::string_view line : split(servers, "\n")) {
    const auto column = split(line, " ");
    if (line.starts_with('#') || column.size() < 19) continue;
    const bool in_maintenance = haproxy::to_number(column[6]).value() % 2 == 1;
    if (!settled && (in_maintenance || !world.has_backend(std::string(column[1])))) continue;
    const bool checked = (haproxy::to_number(column[13]).value() & 4) != 0;
    facts.insert(fmt::format("server {}/{} {}:{} weight {} maintenance {} checked {}", column[1], column[3],
                             column[4], column[18], column[7], in_maintenance, checked));
  }
  for (const std::string_view file : {"routes.map", "suffixes.map", "side.map", "regex.map", "deny.acl"}) {
    if (!settled && file != "routes.map" && file != "suffixes.map") continue;
    for (const std::string& path : World::paths()) {
      const std::string found = ask(fmt::format("get {} maps/{} {}", file.substr(file.size() - 3), file,
                                                haproxy::escape_argument(path)));
      EXPECT_THAT(found, ::testing::StartsWith("type="));
      facts.insert(fmt::format("{} {} {}", file, path, found));
    }
  }
  for (const char* host : {"a.test", "b.test", "c.test", "other.test", "elsewhere"}) {
    facts.insert(fmt::format("{} gets {}", host, served_certificate(proxy, host)));
  }
  std::string stored;
  // They are locked while the agent reads them.
  eventually([&] {
    stored = ask("show ssl cert");
    return !haproxy::contains(stored, "locked");
  });
  for (const std::string_view name : split(stored, "\n")) facts.emplace(name);
  return facts;
}

class Equivalence : public ::testing::TestWithParam<const char*> {};
INSTANTIATE_TEST_SUITE_P(Haproxy, Equivalence, haproxy::kSeries);

/// GoogleTest's --gtest_random_seed picks other edits.
TEST_P(Equivalence, PlannedCommandsLeaveWhatAFreshStartHas) {
  const unsigned seed = GTEST_FLAG_GET(random_seed);
  World world(seed);
  haproxy::Random random(seed);
  Harness proxy(GetParam());
  // A difference that the agent only imagines would show as a reload.
  proxy.options.drift_interval = 1ms;
  std::uint64_t commands = 0;
  for (int round = 0; round < 15; ++round) {
    SCOPED_TRACE(fmt::format("seed {}, round {}", seed, round));
    // What was loaded from a file, such as a duplicate key, isn't held like what commands added.
    if (round % 3 == 0) {
      for (int i = 0; i < 40; ++i) world.step();
      proxy.agent.reset();
      ASSERT_THAT(proxy.snapshot(world.files().snapshot()), Is(Outcome::started));
    }
    // In quick succession, so that things come back during their grace period.
    for (int burst = 1 + random.below(24); burst > 0; --burst) {
      const FileDelta delta = world.step();
      const Ack ack = random.one_in(10) ? proxy.snapshot(world.files().snapshot()) : proxy.delta(delta);
      commands += ack.commands;
      const bool may_reload = std::string_view(GetParam()) == "3.0" && ack.outcome == Outcome::reloaded;
      ASSERT_THAT(ack, may_reload ? Is(Outcome::reloaded, "before 3.4") : Is(Outcome::applied));
    }
    const int worker = proxy.workers().current;
    const auto at_once = behaviour(proxy, world, false);
    Harness fresh(GetParam());
    ASSERT_THAT(fresh.snapshot(world.files().snapshot()), Is(Outcome::started));
    ASSERT_EQ(at_once, behaviour(fresh, world, false));
    const auto expected = behaviour(fresh, world, true);
    eventually([&] { return behaviour(proxy, world, true) == expected; });
    ASSERT_EQ(behaviour(proxy, world, true), expected);
    ASSERT_EQ(proxy.workers().current, worker);
  }
  EXPECT_GT(commands, 100);
}

TEST_P(Equivalence, AFolderOfCertificatesChangesAtRunTime) {
  Harness proxy(GetParam());
  proxy.snapshot(haproxy::site("unix@https.sock ssl crt ssl/") + whole("ssl/a.pem", key_pair("a.test")));
  EXPECT_THAT(proxy.delta(whole("ssl/b.pem", key_pair("b.test"))), Is(Outcome::applied));
  EXPECT_EQ(served_certificate(proxy, "b.test"), "b.test");
  EXPECT_THAT(proxy.delta(whole("ssl/b.pem", key_pair("c.test"))), Is(Outcome::applied));
  EXPECT_EQ(served_certificate(proxy, "c.test"), "c.test");
  EXPECT_THAT(proxy.delta(haproxy::removed("ssl/b.pem")), Is(Outcome::applied));
  EXPECT_EQ(served_certificate(proxy, "c.test"), "a.test");
  EXPECT_THAT(proxy.delta(whole("ssl/0.pem", key_pair("b.test"))),
              Is(Outcome::reloaded, "first certificate"));
}

TEST_P(Equivalence, EveryOptionThatThePlannerPassesOnIsAccepted) {
  Harness proxy(GetParam());
  const std::string pair = key_pair("a");
  proxy.snapshot(haproxy::site());
  const std::string line =
      " 127.0.0.1:9 disabled ssl verify required ca-file ssl/ca.pem crt ssl/client.pem sni str(a) verifyhost "
      "a"
      " alpn h2 ciphers HIGH ciphersuites TLS_AES_128_GCM_SHA256 ssl-min-ver TLSv1.2 ssl-max-ver TLSv1.3"
      " allow-0rtt no-ssl-reuse no-tls-tickets check check-ssl check-sni a check-alpn h2 ws h1"
      " send-proxy-v2-ssl send-proxy-v2-ssl-cn\n";
  EXPECT_THAT(
      proxy.delta(
          whole("ssl/ca.pem", pair.substr(0, pair.rfind("-----BEGIN"))) + whole("ssl/client.pem", pair) +
          config(
              {{"web1", "server a" + line},
               {"web2",
                "server b 127.0.0.1:9 disabled check check-send-proxy addr 127.0.0.1 port 9 inter 1s"
                " fastinter 1s downinter 1s rise 1 fall 1 observe layer4 error-limit 1 on-error"
                " fastinter on-marked-down shutdown-sessions on-marked-up shutdown-backup-sessions"
                " agent-check agent-addr 127.0.0.1 agent-port 9 agent-inter 1s agent-send x\n"},
               {"web3",
                "server c 127.0.0.1:9 weight 0 maxconn 2 minconn 1 maxqueue 1 slowstart 1s cookie c"
                " pool-max-conn 1 pool-low-conn 1 pool-purge-delay 1s pool-conn-name str(a) id 99"
                " guid c hash-key addr proto h2 tfo send-proxy send-proxy-v2 proxy-v2-options crc32c\n"}})),
      Is(Outcome::applied));
  EXPECT_THAT(proxy.ask("show servers state web"), ::testing::ContainsRegex(" a .* b .* c "));
}

TEST_P(Equivalence, LargeChangesFitTheBuffers) {
  Harness proxy(GetParam());
  proxy.snapshot(haproxy::site() +
                 config({{"web1", "  http-request set-header a %[path,map_end(maps/ends)]\n"}}) +
                 whole("maps/ends", ""));
  std::string entries = "/empty\n/long " + std::string(14800, 'v') + "\n";
  for (int i = 0; i < 10'000; ++i) entries += fmt::format("/path/number/{} web\n", i);
  EXPECT_THAT(proxy.delta(whole("maps/routes.map", entries) + whole("maps/ends", entries)),
              Is(Outcome::applied));
  for (const std::string map : {"maps/routes.map", "maps/ends"}) {
    EXPECT_EQ(split(proxy.ask("show map " + map), "\n").size(), 10'002);
  }
}

}  // namespace
}  // namespace tactile::agent

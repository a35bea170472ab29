#include <gmock/gmock.h>

#include <cstdlib>
#include <optional>

#include "core/disk.hpp"
#include "kube/client.hpp"
#include "kube/kubeconfig.hpp"
#include "net/scripted_server.hpp"

namespace tactile::kube {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string kubeconfig(std::string_view cluster, std::string_view user) {
  return fmt::format(
      "current-context: x\ncontexts: [{{name: x, context: {{cluster: c, user: u}}}}]\n"
      "clusters:\n- {{name: c, cluster: {{{}}}}}\nusers:\n- {{name: u, user: {{{}}}}}\n",
      cluster, user);
}

struct InFolder : testing::Test {
  InFolder() {
    std::string pattern = testing::TempDir() + "kube-XXXXXX";
    folder = mkdtemp(pattern.data());
  }
  ~InFolder() override { fs::remove_all(folder); }

  std::string write(const std::string& name, std::string_view text) {
    EXPECT_TRUE(write_file(folder / name, text));
    return folder / name;
  }

  fs::path folder;
};

using Kubeconfig = InFolder;

TEST_F(Kubeconfig, SourcesAreTriedInOrder) {
  const auto naming = [](std::string_view host) {
    return kubeconfig(fmt::format("server: 'https://{}/'", host), "");
  };
  write(".kube/config", naming("home"));
  write("pod/token", "t");
  write("pod/ca.crt", "c");
  AccessSources sources{write("flag", naming("flag")),
                        write("listed", naming("listed")),
                        folder,
                        "fd00::1",
                        "443",
                        folder / "pod"};
  EXPECT_EQ(find_access(sources).value().server, "https://flag");
  sources.file.clear();
  EXPECT_EQ(find_access(sources).value().server, "https://listed");
  sources.search_path.clear();
  EXPECT_EQ(find_access(sources).value().server, "https://home");
  sources.home = folder / "empty";
  EXPECT_EQ(find_access(sources).value().server, "https://[fd00::1]:443");
  EXPECT_EQ(find_access(sources).value().user.token.file, folder / "pod/token");
  sources.service_host.clear();
  EXPECT_THAT(find_access(sources).error().message, HasSubstr("found no cluster"));
}

TEST_F(Kubeconfig, TheFirstListedFileWinsAndPathsFollowTheirFile) {
  write("a/token", "from a");
  write("b/pki/ca", "from b");
  const auto first = write("a/config", "users: [{name: u, user: {tokenFile: token}}]");
  const auto second = write("b/config", kubeconfig("server: 'https://b', certificate-authority: pki/ca, "
                                                   "tls-server-name: api, proxy-url: 'http://proxy'",
                                                   "token: loser"));
  const Access access = find_access({.search_path = first + "::missing:" + second}).value();
  EXPECT_EQ(access.user.token.read().value(), "from a");
  EXPECT_EQ(access.authorities.read().value(), "from b");
  EXPECT_EQ(access.server_name, "api");
  EXPECT_EQ(access.proxy_url, "http://proxy");
}

TEST_F(Kubeconfig, ReadsInlineCertificatesAndPlugins) {
  const auto inline_file = write("a", kubeconfig("server: 'https://a', insecure-skip-tls-verify: true",
                                                 "client-certificate-data: Y2VydA==, client-key-data: a2V5"));
  const Access access = find_access({inline_file}).value();
  EXPECT_TRUE(access.skip_verification);
  EXPECT_EQ(access.user.certificate.text, "cert");
  EXPECT_EQ(access.user.key.text, "key");

  const auto plugin_file = write("b", kubeconfig("server: 'https://b'",
                                                 "exec: {apiVersion: v, command: bin/login, args: [now], "
                                                 "env: [{name: A, value: b}], provideClusterInfo: true}"));
  const ExecPlugin plugin = find_access({plugin_file}).value().user.exec.value();
  EXPECT_THAT(plugin.command, ElementsAre(folder / "bin/login", "now"));
  EXPECT_EQ(plugin.environment.at("A"), "b");
  EXPECT_EQ(plugin.cluster["server"].as_string(), "https://b");
}

TEST_F(Kubeconfig, CredentialsStayOffPlainHttp) {
  EXPECT_EQ(find_access({write("a", kubeconfig("server: 'http://a'", "token: t"))}).value().user.token.text,
            "");
}

TEST_F(Kubeconfig, ErrorsGiveThePlaceAndCauseButNoSecret) {
  const std::string server = "server: 'https://a'";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "config: current-context is not set"},
      {"current-context: x", "config: there is no context 'x'"},
      {"[1]", "a kubeconfig is a mapping"},
      {kubeconfig("server: a", ""), "config:4:3: cluster 'c': server must be a URL"},
      {kubeconfig(server + ", certificate-authority: absent", ""), "absent"},
      {kubeconfig(server + ", certificate-authority-data: a2V5, insecure-skip-tls-verify: true", ""),
       "contradicts"},
      {kubeconfig(server, "client-key-data: 'secret!'"),
       "config:6:3: user 'u': client-key-data is not base64"},
      {kubeconfig(server, "client-key-data: a2V5"), "go together"},
      {kubeconfig(server, "username: a, password: secret"), "username is not supported"},
      {kubeconfig(server, "exec: {command: a}"), "apiVersion are required"}};
  for (const auto& [text, expected] : cases) {
    const auto access = find_access({write("config", text)});
    ASSERT_FALSE(access) << text;
    EXPECT_THAT(access.error().to_string(), AllOf(HasSubstr(expected), Not(HasSubstr("secret"))));
  }
}

struct Authentication : InFolder {
  void connect(User user) { client.emplace(loop, Access{.server = server.url(), .user = std::move(user)}); }

  /// A plugin whose tokens count its runs.
  ExecPlugin counting_plugin(const std::string& expiry) {
    const std::string script = R"sh(echo >> "$RUNS"; echo chatter >&2
      printf '{"apiVersion":"v","status":{"token":"run%d","expirationTimestamp":"%s"}}' $(wc -l < "$RUNS") "$0")sh";
    return {"v", {"sh", "-c", script, expiry}, {{"RUNS", folder / "runs"}}};
  }

  void send() {
    outcome.reset();
    call = client->send({Verb::list, {"v1", "pods"}}, [this](auto answer) { outcome = std::move(answer); });
  }

  /// Returns the token that the next request bears.
  std::string answer(int status) {
    auto& peer = server.next();
    peer.reply(status, "");
    const std::string token = peer.head().substr(peer.head().find("Bearer ") + 7);
    return token.substr(0, token.find('\r'));
  }

  Result<std::string, ApiError> await() {
    run_until(loop, [this] { return outcome.has_value(); });
    return *outcome;
  }

  net::EventLoop loop;
  net::ScriptedServer server{loop};
  std::optional<Client> client;
  Client::Handle call;
  std::optional<Result<std::string, ApiError>> outcome;
};

TEST_F(Authentication, A401RereadsTheTokenFileOnce) {
  connect({.token = {.file = write("token", "old\r\n")}});
  send();
  EXPECT_EQ(answer(401), "old");
  write("token", "new\n");
  EXPECT_EQ(answer(401), "new");
  EXPECT_EQ(await().error().message, "cannot list pods: HTTP 401");
}

TEST_F(Authentication, APluginsTokenIsKeptUntilItIsRefused) {
  connect({.exec = counting_plugin("9999-01-01T00:00:00.5+02:00")});
  send();
  EXPECT_EQ(answer(200), "run1");
  EXPECT_TRUE(await());
  send();
  EXPECT_EQ(answer(401), "run1");
  EXPECT_EQ(answer(200), "run2");
  EXPECT_TRUE(await());
}

TEST_F(Authentication, APluginRunsAgainOnceItsTokenHasExpired) {
  connect({.exec = counting_plugin("2020-01-01T00:00:00Z")});
  for (const std::string token : {"run1", "run2"}) {
    send();
    EXPECT_EQ(answer(200), token);
    EXPECT_TRUE(await());
  }
}

TEST_F(Authentication, AFailedPluginIsReportedWithoutItsOutput) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> cases{
      {{"sh", "-c", "echo secret; echo \"$KUBERNETES_EXEC_INFO\" >&2; exit 3"},
       R"(exec plugin sh: exit status 3: {"apiVersion":"v","kind":"ExecCredential","spec":{"interactive":false}})"},
      {{"echo", "secret"}, "not an ExecCredential of v"},
      {{"echo", R"({"apiVersion":"v"})"}, "must give a token"},
      {{"echo", R"({"apiVersion":"v","status":{"token":"secret","expirationTimestamp":"soon"}})"},
       "RFC 3339"},
      {{folder / "absent"}, "install it"}};
  for (const auto& [command, expected] : cases) {
    connect({.exec = ExecPlugin{.api_version = "v", .command = command, .install_hint = "install it"}});
    send();
    EXPECT_THAT(await().error().message, AllOf(HasSubstr(expected), Not(HasSubstr("secret"))));
  }
}

}  // namespace
}  // namespace tactile::kube

#include "haproxy/planner.hpp"

#include "haproxy/support.hpp"

namespace tactile::haproxy {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

class Planner : public ::testing::Test {
 protected:
  void load(const FileDelta& files) {
    model_.apply(files);
    ASSERT_THAT(model_.faults(), IsEmpty());
    model_.commit();
    running_ = freshly_loaded(model_);
  }

  /// The first line of each command, with "--" between batches; or the reload.
  Words change(const FileDelta& delta) {
    model_.apply(delta);
    EXPECT_THAT(model_.faults(), IsEmpty());
    plan_ = plan(model_, running_, version_);
    model_.commit();
    if (!plan_.reload_reason.empty()) {
      running_ = freshly_loaded(model_);
      return {"reload: " + plan_.reload_reason};
    }
    for (const auto& [subject, note] : plan_.notes)
      note ? void(running_[subject] = *note) : void(running_.erase(subject));
    Words lines;
    for (const Batch& batch : plan_.batches) {
      if (!lines.empty()) lines.emplace_back("--");
      for (const Command& command : batch) lines.push_back(command.text.substr(0, command.text.find('\n')));
    }
    return lines;
  }

  Words removals() {
    Words lines;
    for (const auto& [subject, note] : running_) {
      if (subject.is_leftover()) lines.push_back(removal(subject).back().text);
    }
    return lines;
  }

  Model model_;
  Running running_;
  Version version_{3, 4};
  Plan plan_;
};

auto Reloads(const std::string& reason) {
  return ElementsAre(::testing::AllOf(StartsWith("reload: "), HasSubstr(reason)));
}

FileDelta frontend(const std::string& rules) { return config({{"c", "frontend f from base\n" + rules}}); }

TEST_F(Planner, IgnoresLayoutCommentsAndChunks) {
  load(site() + config({{"web1", "  server a 10.0.0.1:80\n"},
                        {"x", "listen l\n  balance source\n  server a 10.0.0.1:1\n"}}));
  EXPECT_THAT(change(config({{"web1", ""}, {"web2", "# a\r\n\tserver  \"a\" 10.0.0.1:80 # b\r\n"}})),
              IsEmpty());
  EXPECT_THAT(change(edit("maps/routes.map", {{"web", "# c\n"}, {"z", "  /web/\tweb \r\n"}})), IsEmpty());
  EXPECT_THAT(change(whole("haproxy.cfg", model_.files().text("haproxy.cfg"))), IsEmpty());
  EXPECT_THAT(change(model_.files().snapshot()), IsEmpty());
}

TEST_F(Planner, BuildsThenSwitchesThenRemovesAfterTheGracePeriod) {
  load(site() + config({{"web1", "  server a 10.0.0.1:80\n"}}));
  EXPECT_THAT(change(config({{"web", "backend next from base\n"}, {"web1", "  server b [::1]:80 check\n"}}) +
                     edit("maps/routes.map", {{"web", "/web/ next\n"}})),
              ElementsAre("add backend next from base mode http", "add server next/b [::1]:80 check",
                          "enable health next/b", "enable server next/b", "publish backend next", "--",
                          "set map maps/routes.map /web/ next"));
  EXPECT_FALSE(plan_.needs_check);
  EXPECT_THAT(removals(), ElementsAre("unpublish backend web", "del server web/a", "del backend web"));
}

TEST_F(Planner, AddsServersBeforeDrainingAndTakesThemBack) {
  load(site() + config({{"web1", "  server a 10.0.0.1:80\n"}}));
  EXPECT_THAT(change(config({{"web1", "  server b 10.0.0.2:80 proto h2\n"}})),
              ElementsAre("add server web/b 10.0.0.2:80 proto h2", "enable server web/b", "--",
                          "set server web/a state maint"));
  EXPECT_FALSE(plan_.needs_check);
  EXPECT_THAT(change(config({{"web2", "  server a 10.0.0.3:80 weight 2\n"}})),
              ElementsAre("set server web/a addr 10.0.0.3 port 80", "set server web/a weight 2",
                          "set server web/a state ready"));
  EXPECT_THAT(removals(), IsEmpty());
}

TEST_F(Planner, SpellsOutDefaultServers) {
  load(site() + config({{"x",
                         "defaults one\n  default-server check inter 1s weight 3 init-addr none\n"
                         "defaults two from one\n  default-server inter 2s send-proxy\n"
                         "backend b\n  default-server maxconn 9\n"}}));
  EXPECT_THAT(change(config({{"y", "  server s 10.0.0.1:1 no-check cookie a;b\n"}})),
              ElementsAre("add server b/s 10.0.0.1:1 weight 3 cookie a\\;b inter 2s maxconn 9 send-proxy",
                          "enable server b/s"));
}

TEST_F(Planner, SaysWhyItReloads) {
  load(site() + whole("files/503.http", "a") + config({{"c", "  errorfile 503 files/503.http\n"}}));
  auto append = [&, count = 10](const std::string& text) mutable {
    return change(config({{"x" + std::to_string(++count), text}}));
  };
  EXPECT_THAT(append("  server h host.test:80\n"), Reloads("isn't an IP address"));
  EXPECT_THAT(append("  server u 10.0.0.1:80 non-stick\n"), Reloads("options that can't be given"));
  EXPECT_THAT(append("  server v 10.0.0.1:80 backup\n"), Reloads("backend 'web' changed"));
  EXPECT_THAT(append("backend p from base\n  retries 1\n"), Reloads("holds more than servers"));
  EXPECT_THAT(append("  balance uri\n"), Reloads("backend 'p' changed"));
  EXPECT_THAT(append("  server s 10.0.0.1:80\n"), Reloads("the servers that its settings fix"));
  EXPECT_THAT(append("defaults zip\n  compression algo gzip\n"), Reloads("defaults 'zip' is new"));
  EXPECT_THAT(append("backend q\n"), Reloads("compression"));
  EXPECT_THAT(append("backend main from base\n"), Reloads("name may be taken"));
  EXPECT_THAT(change(whole("files/503.http", "b")), Reloads("files/503.http changed"));
  EXPECT_THAT(change(edit("maps/routes.map", {{"x", "/x " + std::string(15500, 'v') + "\n"}})),
              Reloads("too long"));
  EXPECT_THAT(change(whole("files/unused", "a")), IsEmpty());
  EXPECT_THAT(append("global\n  lua-load files/unused\n"), Reloads("global changed"));
  EXPECT_THAT(change(whole("maps/for-lua.map", "a b\n")), Reloads("maps/for-lua.map changed"));
  version_ = {3, 2};
  EXPECT_THAT(append("backend r from base\n"), Reloads("before 3.4"));
}

TEST_F(Planner, ReloadsWhenABackendComesUnderOtherDefaults) {
  load(config({{"a", "defaults\n  retries 1\n"}, {"c", "backend b\n"}, {"d", "defaults\n  retries 2\n"}}));
  EXPECT_THAT(change(config({{"d", ""}, {"b", "defaults\n  retries 2\n"}})), Reloads("backend 'b' changed"));
}

TEST_F(Planner, DropsNamedDefaultsWithoutAReloadUnlessASectionStoodUnderThem) {
  load(config({{"a", "defaults\n  retries 1\n"},
               {"b", "defaults unused\n  retries 2\n"},
               {"c", "defaults used\n  retries 3\n"},
               {"d", "frontend f\n  bind :80\n"}}));
  EXPECT_THAT(change(config({{"b", ""}})), IsEmpty());
  EXPECT_THAT(change(config({{"c", ""}})), Reloads("frontend 'f' changed"));
}

TEST_F(Planner, LeavesARemovedBackendBehindOnlyIfNothingCanNameIt) {
  version_ = {3, 0};
  const FileDelta backend = config({{"web", "backend web from base\n  server a 10.0.0.1:80\n"}});
  const FileDelta route = edit("maps/routes.map", {{"web", "/web/ web\n"}});
  const FileDelta no_backend = config({{"web", ""}});
  const FileDelta no_route = edit("maps/routes.map", {{"web", ""}});
  load(site() + backend);
  EXPECT_THAT(change(no_backend + no_route), ElementsAre("del map maps/routes.map /web/"));
  EXPECT_THAT(change(backend + route),
              ElementsAre("set server web/a state ready", "--", "add map maps/routes.map /web/ web"));
  EXPECT_THAT(change(no_backend), Reloads("may still name it"));

  load(backend);
  change(no_backend + no_route);
  EXPECT_THAT(change(route), Reloads("which was removed"));

  load(backend + no_route + frontend("  use_backend %[req.hdr(host)]\n"));
  EXPECT_THAT(change(no_backend), Reloads("may still name it"));
}

TEST_F(Planner, OrdersMapsSoThatNoRequestIsMisrouted) {
  load(site() + whole("maps/z-host.map", "") + whole("maps/any.map", "") + whole("maps/policy.map", "") +
       frontend("  http-request set-var(txn.a) base,map_beg(maps/z-host.map)\n"
                "  http-request set-var(txn.a) path,map_beg(maps/any.map) unless { var(txn.a) -m found }\n"
                "  http-request deny if { path,map_beg(maps/policy.map) -m found }\n"
                "  http-request set-var-fmt(txn.b) x_%[var(txn.a)]\n  use_backend %[var(txn.b)]\n"));
  EXPECT_THAT(
      change(whole("maps/any.map", "/ a\n/admin/ b\n") + whole("maps/z-host.map", "h/ c\n") +
             whole("maps/policy.map", "/admin/ x; y\\z <<\n")),
      ElementsAre(R"(add map maps/policy.map /admin/ x\;\ y\\z\ \<\<)", "--", "add map maps/z-host.map h/ c",
                  "add map maps/any.map /admin/ b", "add map maps/any.map / a"));
  EXPECT_THAT(
      change(whole("maps/any.map", "") + whole("maps/z-host.map", "") + whole("maps/policy.map", "")),
      ElementsAre("del map maps/any.map /", "del map maps/any.map /admin/", "del map maps/z-host.map h/"));
  EXPECT_THAT(removals(), ElementsAre("del map maps/policy.map /admin/"));
}

TEST_F(Planner, FollowsTheFirstOfDuplicateKeys) {
  load(site() + edit("maps/routes.map", {{"x", "/web/ other\n"}}));
  EXPECT_THAT(change(edit("maps/routes.map", {{"y", "/web/ third\n"}})), IsEmpty());
  EXPECT_THAT(change(edit("maps/routes.map", {{"web", ""}})),
              ElementsAre("set map maps/routes.map /web/ other"));
  EXPECT_THAT(change(whole("maps/routes.map", "")),
              ElementsAre("del map maps/routes.map /web/", "del map maps/routes.map /web/"));
}

TEST_F(Planner, ANewBackendNeedsACheckOnlyForUnusualDefaultServerOptions) {
  load(site());
  int number = 0;
  for (const auto& [options, unusual] : std::map<std::string, bool>{{"hash-key addr-port", false},
                                                                    {"check inter 2s", false},
                                                                    {"hash-key other", true},
                                                                    {"weight 257", true},
                                                                    {"resolvers none", true},
                                                                    {"ssl", true}}) {
    const std::string name = fmt::format("x{}", ++number);
    change(config({{name, fmt::format("backend {} from base\n  default-server {}\n", name, options)}}));
    EXPECT_EQ(plan_.reload_reason, "") << options;
    EXPECT_EQ(plan_.needs_check, unusual) << options;
  }
}

TEST_F(Planner, ReplacesAnOrderedMapOnlyForANewOrder) {
  load(site() + frontend("  use_backend %[path,map_reg(maps/r)]\n") +
       edit("maps/r", {{"1", "a x\n"}, {"2", "b y\n"}}));
  EXPECT_THAT(change(edit("maps/r", {{"1", "a z\n"}})), ElementsAre("set map maps/r a z"));
  EXPECT_THAT(change(edit("maps/r", {{"1", ""}, {"3", "a z\n"}})),
              ElementsAre("prepare map maps/r", "--", "add map @? maps/r <<", "--", "commit map @? maps/r"));
  EXPECT_THAT(change(edit("maps/r", {{"3", ""}})), ElementsAre("del map maps/r a"));
  EXPECT_FALSE(plan_.needs_check);
  change(edit("maps/r", {{"3", "( z\n"}}));
  EXPECT_TRUE(plan_.needs_check);
}

TEST_F(Planner, BindsANameToItsNewCertificateBeforeUnbindingTheOld) {
  load(site("unix@s ssl crt-list maps/l") + whole("ssl/d", key_pair("d")) + whole("ssl/a", key_pair("a")) +
       edit("maps/l", {{"0", "# first\nssl/d !*\n"}, {"1", "ssl/a x.test\n"}}));
  EXPECT_THAT(
      change(edit("maps/l", {{"1", "ssl/b x.test\n"}}) + whole("ssl/b", key_pair("b")) + removed("ssl/a")),
      ElementsAre("new ssl cert ssl/b", "set ssl cert ssl/b <<", "commit ssl cert ssl/b",
                  "add ssl crt-list maps/l <<", "--", "del ssl crt-list maps/l ssl/a:3",
                  "del ssl cert ssl/a"));
  EXPECT_THAT(change(whole("ssl/b", "\r\n" + key_pair("b") + "\n")), IsEmpty());
  EXPECT_THAT(change(edit("maps/l", {{"2", "ssl/d X.test\n"}})), Reloads("their order matters"));
  EXPECT_THAT(change(whole("ssl/b", key_pair("c"))), Reloads("their order matters"));
  EXPECT_THAT(change(edit("maps/l", {{"0", ""}})), Reloads("first line"));
}

}  // namespace
}  // namespace tactile::haproxy

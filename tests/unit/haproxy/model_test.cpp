#include "haproxy/model.hpp"

#include "haproxy/planner.hpp"
#include "haproxy/support.hpp"

namespace tactile::haproxy {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

Faults faults_of(const FileDelta& files) {
  Model model;
  model.apply(files);
  return model.faults();
}

TEST(ConfigLine, ResolvesQuotesEscapesAndComments) {
  EXPECT_THAT(split_config_line(R"(  a\ b "c #d"'e\n' \x41\1 "" f#g)").words,
              ElementsAre("a b", "c #de\\n", "A\\1", "", "f"));
  EXPECT_THAT(split_config_line("a\tb\r").words, ElementsAre("a", "b"));
  EXPECT_TRUE(has_variable(split_config_line(R"("$A")").words[0]));
  EXPECT_THAT(split_config_line(R"('$A' "\$B" $C)").words, ElementsAre("$A", "$B", "$C"));
}

TEST(Faults, NameTheLineAndTheCause) {
  struct Case {
    std::string text;
    int offset;
    std::string message;
  };
  std::string many_words = "backend x\n";
  for (int i = 0; i < 65; ++i) many_words += " a";
  for (const auto& [text, offset, message] : std::vector<Case>{
           {"backend x\n  http-request deny if \"a\n", 1, "quote is not closed"},
           {"backend x\n  description \\xZZ\n", 1, "hexadecimal"},
           {std::string("backend x\n  a\0b\n", 16), 1, "NUL"},
           {many_words + "\n", 1, "more than 64 words"},
           {"backend x", 0, "lacks its newline"},
           {"backend\n", 0, "needs a name"},
           {"backend a/b\n", 0, "can't name a backend"},
           {"backend x y\n", 0, "only `from DEFAULTS`"},
           {"backend x from nope\n", 0, "there is no defaults 'nope'"},
           {"backend x from late\ndefaults late\n", 0, "must come before"},
           {"listen web\n", 0, "backend 'web' is defined twice"},
           {"frontend f\n  use_backend nope if TRUE\n", 1, "there is no backend 'nope'"},
           {"backend x\n  server s\n", 1, "needs a name and an address"},
           {"backend x\n  server s 10.0.0.256:80\n", 1, "not a valid address"},
           {"backend x\n  server s 10.0.0.1:65536\n", 1, "not a valid address"},
           {"backend x\n  server s [::g]:80\n", 1, "not a valid address"},
           {"backend x\n  server s 10.0.0.1:80 weight 257\n", 1, "weight"},
           {"backend x\n  server s 10.0.0.1:80\n  server s 10.0.0.2:80\n", 2, "two servers named 's'"},
           {"defaults d\n  http-request cache-use c\n", 1, "crashes HAProxy"},
           {"backend x\n  errorfile 503 files/nope\n", 1, "no file 'files/nope'"},
           {"backend x\n  http-request set-header a %[src,map_ip('maps/nope',x)]\n", 1,
            "no file 'maps/nope'"},
           {"frontend f\n  bind :1 ssl crt ssl/nope.pem\n", 1, "no file 'ssl/nope.pem'"},
           {".endif\n", 0, "has no .if"},
           {".if A\n.if B\n.endif\n", 0, "has no .endif"},
       }) {
    const Faults faults = faults_of(site() + config({{"z", text}}));
    ASSERT_EQ(faults.size(), 1) << text;
    EXPECT_EQ(faults[0].line, (OutputLine{"haproxy.cfg", "z", offset})) << text;
    EXPECT_THAT(faults[0].message, HasSubstr(message));
  }
  EXPECT_THAT(faults_of(site() + config({{"0", "mode http\n"}}))[0].message,
              HasSubstr("outside any section"));
}

TEST(Faults, SpareWhatHaproxyAccepts) {
  EXPECT_THAT(faults_of(site() + config({{"z", R"(defaults
defaults
global
  brand-new-directive with words
peers p
  server local
listen l
  bind :1 ssl crt ssl/
  http-request set-path files/not-a-file
  server a "${HOST}:80"
  server b unix@/run/b.sock
  server c db.example.test:5432 resolvers dns
  server d ::1:+1
.if defined(A)
  server a 10.0.0.1:80
backend either
  errorfile 503 files/only-if-a
.else
backend either
.endif
frontend f
  default_backend either
)"}})),
              IsEmpty());
}

TEST(Faults, NameBothLinesOfAClashAndLastUntilMended) {
  Model model;
  model.apply(site() + config({{"x", "\nbackend web\n"}}));
  const Faults clash{
      {{"haproxy.cfg", "x", 1}, "backend 'web' is defined twice", {{"haproxy.cfg", "web", 0}}}};
  EXPECT_EQ(model.faults(), clash);
  model.apply(edit("maps/routes.map", {{"x", "/x/ web\n"}}));
  EXPECT_EQ(model.faults(), clash);
  model.apply(config({{"web", ""}}));
  EXPECT_THAT(model.faults(), IsEmpty());
}

TEST(Faults, CoverMapsCrtListsAndKeyPairs) {
  const auto only = [](const FileDelta& more) {
    const Faults faults =
        faults_of(site("unix@s ssl crt-list maps/list") + whole("maps/list", "ssl/a.pem\n") +
                  whole("ssl/a.pem", key_pair("a")) + more);
    return faults.size() == 1 ? faults[0].line.path + ": " + faults[0].message
                              : std::to_string(faults.size());
  };
  const auto entry = [](std::size_t size) { return "k " + std::string(size - 2, 'v') + "\n"; };
  EXPECT_EQ(only(whole("maps/routes.map", entry(16382) + "last line")), "0");
  EXPECT_THAT(only(whole("maps/routes.map", entry(16383))), HasSubstr("maps/routes.map: the line is longer"));
  EXPECT_THAT(only(edit("maps/routes.map", {{"a", "k v"}})), HasSubstr("lacks its newline"));
  EXPECT_EQ(only(removed("ssl/a.pem")), "maps/list: there is no file 'ssl/a.pem'");
  EXPECT_THAT(only(whole("maps/list", "ssl/a.pem [alpn h2\n")), HasSubstr("brackets"));
  EXPECT_EQ(only(whole("ssl/unused.pem", "junk")), "0");

  const std::string a = key_pair("a");
  const std::string b = key_pair("b");
  const std::string certificate = a.substr(0, a.rfind("-----BEGIN"));
  EXPECT_THAT(only(whole("ssl/a.pem", certificate + b.substr(b.rfind("-----BEGIN")))),
              HasSubstr("ssl/a.pem: the private key doesn't match"));
  EXPECT_EQ(only(whole("ssl/a.pem", certificate) + whole("ssl/a.pem.key", a.substr(certificate.size()))),
            "0");
}

/// All that the planner can learn from a model about the names in the test below.
std::string describe(const Model& model) {
  std::string text;
  for (const Fault& fault : model.faults()) text += ::testing::PrintToString(fault) + "\n";
  using Kind = SectionId::Kind;
  for (const Kind kind : {Kind::global, Kind::defaults, Kind::frontend, Kind::backend, Kind::conditional}) {
    for (const char* name : {"", "a", "b", "c"}) {
      const Section& section = model.config().section({kind, name});
      text +=
          fmt::format("[{}] {} {}\n", section.summary.body, section.summary.bare, section.summary.removable);
      for (const auto& [server, place] : section.servers)
        text += fmt::format("{}: {}\n", server, place.text());
      if (!section.profile) continue;
      text += fmt::format("{} {}\n", section.profile->defaults, static_cast<int>(section.profile->servers()));
      for (const Words& line : section.profile->default_servers) text += join(line, ' ') + "\n";
    }
  }
  text += fmt::format("{} {}\n", join(model.config().routing().maps, ','), model.config().routing().closed);
  for (const char* path : {"maps/m", "maps/n", "ssl/a.pem", "ssl"})
    text += std::to_string(model.uses().of(path)) + " ";
  for (const auto& [path, list] : model.lists()) {
    if (list.kind() == ListIndex::Kind::none) continue;
    text += fmt::format("{} {} {}\n", path, list.may_hold("a"), list.is_contested("ssl/a.pem x"));
    for (const char* key : {"k", "l", "ssl/a.pem", "ssl/a.pem x", "k a"}) {
      const ListIndex::Entry entry = list.entry(key);
      text += fmt::format("{} {} {}\n", entry.copies, entry.value, entry.follows);
    }
  }
  return text;
}

TEST(Model, EqualsAParseFromScratchAfterRandomEdits) {
  const std::vector<std::string> config_lines{"global",
                                              "defaults",
                                              "defaults a",
                                              "defaults b from a",
                                              "defaults a from b",
                                              "frontend a",
                                              "backend a",
                                              "backend b from a",
                                              "backend c from b",
                                              "listen c",
                                              "server s 10.0.0.1:1",
                                              "server s 10.0.0.2:1",
                                              "server t 10.0.0.1:1 backup",
                                              "server u 10.0.0.1:1 ssl crt ssl/a.pem",
                                              "server v nonsense:x",
                                              "default-server check",
                                              "default-server weight 2",
                                              "balance source",
                                              "hash-type consistent",
                                              "# comment",
                                              "",
                                              ".if A",
                                              ".endif",
                                              "use_backend b",
                                              "use_backend %[var(txn.x)]",
                                              "acl x \"",
                                              "http-request set-var(txn.x) path,map(maps/m)",
                                              "http-request set-var(txn.x) path,map_reg(maps/n)",
                                              "bind :1 ssl crt-list maps/n",
                                              "bind :2 ssl crt ssl/",
                                              "acl x path -f maps/m",
                                              "http-request cache-use c"};
  const std::vector<std::string> list_lines{"k a",         "k b",         "l a",        "# k",
                                            "ssl/a.pem x", "ssl/b.pem x", "ssl/a.pem ["};
  for (unsigned seed = 0; seed < 30; ++seed) {
    Random random(seed);
    Model model;
    FileSet files;
    FileSet committed;
    for (int step = 0; step < 60; ++step) {
      FileDelta delta;
      for (int edits = 1 + random.below(4); edits > 0; --edits) {
        const std::string path = random.one_in(3) ? random.pick({"maps/m", "maps/n"}) : "haproxy.cfg";
        std::string text;
        for (int lines = random.below(4); lines > 0; --lines) {
          text += random.pick(path == kConfigPath ? config_lines : list_lines) + "\n";
        }
        merge(delta, edit(path, {{std::string(1, static_cast<char>(random.below(12) * 22)), text}}));
        if (random.one_in(50)) merge(delta, random.one_in(2) ? removed(path) : whole(path, text + "\n"));
        if (random.one_in(20)) merge(delta, whole("ssl/a.pem", random.pick({key_pair("a"), "junk"})));
        if (random.one_in(40)) merge(delta, removed("ssl/a.pem"));
      }
      model.apply(delta);
      files.apply(delta);
      if (random.one_in(10)) {
        model.revert();
        files = committed;
      } else if (random.one_in(3)) {
        committed.apply(model.changes());
        ASSERT_EQ(committed.files(), files.files()) << "seed " << seed << ", step " << step;
        model.commit();
      }
      Model scratch;
      scratch.apply(files.snapshot());
      ASSERT_EQ(model.files().files(), files.files()) << "seed " << seed << ", step " << step;
      ASSERT_EQ(describe(model), describe(scratch)) << "seed " << seed << ", step " << step;
    }
  }
}

TEST(Model, ParsesNoMoreAmongThousandsThanAmongTen) {
  const auto costs = [](int size) {
    FileDelta files = site();
    for (int i = 0; i < size; ++i) {
      const std::string name = fmt::format("n{:05}", 2 * i);
      merge(files, config({{name, "backend " + name + " from base\n"},
                           {name + "s", "  server s 10.0.0.1:80\n"},
                           {"web" + name, "  server " + name + " 10.0.0.1:80\n"}}) +
                       edit("maps/routes.map", {{name, fmt::format("/{0} {0}\n", name)}}));
    }
    Model model;
    model.apply(files);
    std::vector<std::uint64_t> parsed;
    for (const FileDelta& delta : {
             edit("maps/routes.map", {{"n00003", "/new web\n"}}),
             config({{"webn00003", "  server new 10.0.0.2:80\n"}}),
             config({{"webn00004", ""}}),
             config({{"n00003", "backend new from base\n  server s 10.0.0.1:80\n"}}),
             config({{"n00004", ""}, {"n00004s", ""}}),
             config({{"web", ""}, {"wea", "backend web from base\n"}}),
         }) {
      model.commit();
      const std::uint64_t before = model.bytes_parsed();
      model.apply(delta);
      EXPECT_THAT(model.faults(), IsEmpty());
      EXPECT_EQ(plan(model, {}, {3, 4}).reload_reason, "");
      parsed.push_back(model.bytes_parsed() - before);
    }
    return parsed;
  };
  const auto small = costs(10);
  EXPECT_THAT(small, ::testing::Each(::testing::Gt(0)));
  EXPECT_EQ(costs(5000), small);
}

}  // namespace
}  // namespace tactile::haproxy

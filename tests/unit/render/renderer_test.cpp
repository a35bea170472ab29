#include "core/json.hpp"
#include "render/fixture.hpp"

namespace tactile::render {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kEach = "{% for t in resources.things.list() %}";

TEST(Reads, FollowTheIndexInNameOrder) {
  Fixture f(
      Fixture::configure("{{ resources.others.fetch('g') | join(',', attribute='metadata.name') }} "
                         "{{ resources.others.get('g', 'c') is none }}"));
  f.put("b", "{group: g}", "others");
  f.put("a", "{group: g}", "others");
  f.put("c", "{group: h}", "others");
  EXPECT_EQ(f.render(), "a,b True");
  f.put("c", "{group: g}", "others");
  f.erase("a", "others");
  EXPECT_EQ(f.render(), "b,c False");
}

TEST(Reads, ATypoIsAnErrorRatherThanAnEmptyList) {
  EXPECT_EQ(Fixture(Fixture::configure("{% for t in resources.thing.list() %}{% endfor %}")).render(),
            "error: main:1:13: there is no watched resource 'thing'; did you mean 'things'?");
}

TEST(Reads, AChainOfFiltersHasALimit) {
  Fixture f(Fixture::configure(
      "{% set ns = namespace(all=resources.things.list()) %}"
      "{% for i in range(100000) %}{% set ns.all = ns.all | select %}{% endfor %}{{ ns.all | length }}\n"));
  f.put("a", "{}");
  EXPECT_THAT(f.render(), testing::HasSubstr("a sequence has more than 100 filters"));
}

TEST(Reads, AnInvisibleChangeRunsNothing) {
  Fixture f(Fixture::configure(kEach + "{{ t.spec }}\n{% endfor %}"));
  f.apply("things", yaml("{metadata: {name: a, resourceVersion: '1'}, spec: 1}"));
  f.render();
  f.apply("things", yaml("{metadata: {name: a, resourceVersion: '2', managedFields: [1]}, spec: 1}"));
  f.render();
  EXPECT_EQ(f.steps, 0);
  EXPECT_TRUE(f.last.files.empty());
}

TEST(Chunks, AreWholeLinesHoweverTheFragmentsFall) {
  Fixture f(Fixture::configure(
      "head{% for t in resources.things.list() +%}\nline {{ t.spec }}{% endfor %} tail\nend"));
  for (const char* name : {"a", "b", "c", "d"}) f.put(name, name);
  f.render();
  f.put("b", "x");
  EXPECT_EQ(f.render(), "head\nline a\nline x\nline c\nline d tail\nend");
  const auto& chunks = f.last.files.at("haproxy.cfg").chunks;
  ASSERT_EQ(chunks.size(), 1);
  EXPECT_EQ(chunks.begin()->second, "line x\n");
}

TEST(Tables, RowsSortByOrderThenSourceAndLeaveWithTheirFragment) {
  Fixture f(Fixture::configure(
      "{% for g in tables.t.groups('k') %}{{ g.key[1] }}={{ g | join(',') }} {% endfor %}{{ "
      "tables.t.get('k', 2) | length }}",
      "tables: {t: {template: \"" + kEach +
          "{% do emit(('k', t.spec.key), t.metadata.name, order=t.spec.order) %}{% endfor %}\"}}"));
  f.put("a", "{key: 10, order: 2}");
  f.put("c", "{key: 10, order: 1}");
  f.put("b", "{key: 10, order: 1}");
  f.put("d", "{key: 2, order: 1}");
  EXPECT_EQ(f.render(), "2=d 10=b,c,a 1");
  f.erase("d");
  f.put("a", "{key: 10, order: 0}");
  EXPECT_EQ(f.render(), "10=a,b,c 0");
}

TEST(Tables, ACycleIsAnErrorForAsLongAsItIsThere) {
  Fixture f(Fixture::configure("{{ tables.a.groups() | length }}", R"(
tables:
  a: {template: "{% for g in tables.b.groups() %}{% do emit(1) %}{% endfor %}"}
  b: {template: "{% do emit(1) %}{% if resources.things.list() %}{% do tables.a.get(1) %}{% endif %}"}
)"));
  EXPECT_EQ(f.render(), "1");
  f.put("a", "1");
  EXPECT_THAT(f.render(), HasSubstr("table 'a' depends on itself"));
  f.erase("a");
  EXPECT_EQ(f.render(), "1");
}

TEST(Effects, AreMergedReportedOnceAndRetracted) {
  Fixture f(Fixture::configure(
      kEach +
      "{% if t.spec %}{% do status(t, {'a': {'x': 1}}) %}{% do status(t, {'a': {'y': 2}}) %}"
      "{% do warn(t.metadata.name, 'careful') %}{% endif %}{% endfor %}"));
  f.put("a", "1");
  f.render();
  const Effects& effects = f.last.effects.at({"things", {"ns", "a"}});
  EXPECT_EQ(to_json(effects.status), R"({"a":{"x":1,"y":2}})");
  EXPECT_THAT(effects.warnings, ElementsAre("careful"));
  f.put("a", "2");
  f.render();
  EXPECT_TRUE(f.last.effects.empty());
  f.put("a", "0");
  f.render();
  EXPECT_TRUE(f.last.effects.at({"things", {"ns", "a"}}).empty());
}

TEST(Files, AreSharedByEqualMakersAndTheNewerOfTwoUnequalOnesIsRejected) {
  Fixture f(Fixture::configure(kEach + "{{ file('file', t.spec.name, t.spec.text) }}\n{% endfor %}"));
  const auto put = [&](const std::string& name, const std::string& year, const std::string& spec) {
    f.apply("things", yaml("{metadata: {namespace: ns, name: " + name + ", creationTimestamp: '" + year +
                           "'}, spec: " + spec + "}"));
  };
  put("a", "2002", "{name: f, text: one}");
  put("b", "2001", "{name: f, text: one}");
  EXPECT_EQ(f.render(), "files/f\nfiles/f\n");
  put("b", "2001", "{name: f, text: two}");
  EXPECT_EQ(f.render(), "files/f\n");
  EXPECT_EQ(f.files.text("files/f"), "two");
  EXPECT_THAT(f.rejection("a"), HasSubstr("made twice"));
  put("b", "2001", "{name: ../f, text: two}");
  f.render();
  EXPECT_EQ(f.files.text("files/f"), "one");
  EXPECT_THAT(f.rejection("b"), HasSubstr("no slash"));
  f.erase("a");
  f.render();
  EXPECT_FALSE(f.files.files().contains("files/f"));
}

TEST(Isolation, LeavesOutAllOfAnObjectsTextButForLoopsThatAsk) {
  Fixture f(Fixture::configure(kEach + "route {{ t.metadata.name }}\n{% endfor %}" + kEach +
                               "deny {{ t.spec.path }}\n{% endfor %}" + kEach +
                               "{% if rejected(t) %}close {{ t.metadata.name }}\n{% endif %}{% endfor %}"));
  f.put("a", "{path: /a}");
  f.put("b", "{}");
  EXPECT_EQ(f.render(), "route a\ndeny /a\nclose b\n");
  EXPECT_EQ(f.rejection("b"), "main:2:59: 't.spec.path' is undefined");
  f.put("b", "{path: /b}");
  EXPECT_EQ(f.render(), "route a\nroute b\ndeny /a\ndeny /b\n");
  EXPECT_EQ(f.rejection("b"), "");
}

TEST(Isolation, ByDefaultAnErrorStopsTheCycleAndItsChangesStayDue) {
  Fixture f(Fixture::configure(
      "{% for s in resources.strict.list() %}{{ s.spec or fail('no spec') }}\n{% endfor %}"));
  f.put("a", "1", "strict");
  f.render();
  f.put("a", "2", "strict");
  f.put("b", "0", "strict");
  EXPECT_EQ(f.render(), "error: main:1:52: strict ns/b: no spec");
  f.erase("b", "strict");
  EXPECT_EQ(f.render(), "2\n");
}

TEST(Isolation, BlamesTheSourceOfAValueThroughATable) {
  Fixture f(
      Fixture::configure("{% for g in tables.t.groups() %}{{ g | join(' ') }}\n{% endfor %}",
                         "tables: {t: {template: \"" + kEach + "{% do emit(1, t.spec) %}{% endfor %}\"}}"));
  f.put("a", "fine");
  f.put("b", "'not fine'");
  f.put("c", "'#'");
  EXPECT_EQ(f.render(), "fine\n");
  EXPECT_EQ(f.rejection("a"), "");
  EXPECT_THAT(f.rejection("b"), HasSubstr("outside text holds a space"));
  EXPECT_THAT(f.rejection("c"), HasSubstr("outside text holds `#`"));
}

TEST(Isolation, BlamesTheReaderOfABadObjectThatNoLoopVisits) {
  Fixture f(Fixture::configure(kEach + "{{ resources.others.get(t.spec).spec.text }}\n{% endfor %}"));
  f.put("a", "g");
  f.put("o", "{group: g, text: 'a b'}", "others");
  EXPECT_EQ(f.render(), "");
  EXPECT_NE(f.rejection("a"), "");
  EXPECT_EQ(f.rejection("o", "others"), "");
  f.put("o", "{group: g, text: ab}", "others");
  EXPECT_EQ(f.render(), "ab\n");
}

TEST(Isolation, RejectedObjectsAddNothingToTheCostOfOtherChanges) {
  const auto cost = [](int broken) {
    Fixture f(Fixture::configure(kEach + "{{ t.spec }}\n{% endfor %}"));
    for (int i = 0; i < broken; ++i) f.put("bad" + std::to_string(i), "'a b'");
    f.render();
    f.put("good", "1");
    EXPECT_EQ(f.render(), "1\n");
    return f.steps;
  };
  EXPECT_EQ(cost(50), cost(0));
}

TEST(Provenance, LeadsFromALineToItsTemplateLineAndObjects) {
  Fixture f(
      Fixture::configure("top\n{% for g in tables.t.groups() %}\nfirst\n  second {{ resources.others.get(g | "
                         "first).spec.group }}\n{% endfor %}",
                         "tables: {t: {template: \"" + kEach + "{% do emit(1, t.spec) %}{% endfor %}\"}}"));
  f.put("a", "g");
  f.put("o", "{group: g}", "others");
  f.render();
  const Provenance found = f.renderer->explain("haproxy.cfg", {3}).at(0);
  EXPECT_EQ(found.template_line.to_string(), "main:4:3");
  EXPECT_THAT(found.objects, ElementsAre(ObjectRef{"others", {"ns", "o"}}, ObjectRef{"things", {"ns", "a"}}));

  EXPECT_EQ(f.renderer->reject(f.line("top"), "refused").error().to_string(), "main:1:1: refused");
  ASSERT_TRUE(f.renderer->reject(f.line("second"), "refused"));
  EXPECT_EQ(f.render(), "top\n");
  EXPECT_EQ(f.rejection("a"), "main:4:3: refused");
  f.put("unrelated", "{group: h}", "others");
  EXPECT_EQ(f.render(), "top\n");
  f.put("o", "{group: g, changed: true}", "others");
  EXPECT_EQ(f.render(), "top\nfirst\n  second g\n");
}

TEST(Pending, AColdStartWaitsUnlessThereIsADefault) {
  Fixture f(Fixture::configure("{{ http.fetch('http://a') }} {{ http.fetch('http://b', default='none') }}"));
  f.render();
  EXPECT_TRUE(f.last.waiting);
  EXPECT_THAT(f.renderer->take_demands().urls, ElementsAre(::testing::Pair(UrlRequest{"http://a"}, true)));
  f.renderer->provide({"http://a"}, {"A"});
  f.render();
  EXPECT_TRUE(f.last.waiting);
  f.renderer->provide({"http://b"}, {.late = true});
  EXPECT_EQ(f.render(), "A none");
  f.renderer->provide({"http://b"}, {"B b"});
  EXPECT_THAT(f.render(), HasSubstr("URL http://b: can't print"));
}

TEST(Pending, AllOfAnObjectsPreviousOutputStandsWhileOthersFlow) {
  Fixture f(
      Fixture::configure(kEach + "route {{ t.spec }}\n{% endfor %}" + kEach +
                         "{% if t.spec > 1 %}deny {{ http.fetch('http://list') }}\n{% endif %}{% endfor %}"));
  f.put("a", "1");
  f.render();
  f.put("a", "2");
  f.put("b", "0");
  f.put("c", "3");
  EXPECT_EQ(f.render(), "route 1\nroute 0\n");
  f.put("a", "4");
  EXPECT_EQ(f.render(), "route 1\nroute 0\n");
  f.renderer->provide({"http://list"}, {"x"});
  EXPECT_EQ(f.render(), "route 4\nroute 0\nroute 3\ndeny x\ndeny x\n");
}

/// What `line` prints for an object whose `spec` is `text`, or "refused".
std::string printed(const std::string& line, const std::string& text, bool in_map = false) {
  const std::string loop =
      "{% for s in resources.strict.list() %}{% set v = s.spec %}" + line + "{% endfor %}";
  config::Config config = Fixture::configure(in_map ? "" : loop);
  if (in_map) config.maps["m"] = {loop};
  Fixture f(config);
  f.apply("strict", Value::map({{"metadata", Value::map({{"name", "a"}})}, {"spec", text}}));
  const std::string output = f.render();
  if (output.find("outside text") != std::string::npos) return "refused";
  return in_map ? f.files.text("maps/m") : output;
}

TEST(Escaping, OutsideTextCantBecomeSyntaxInTheConfig) {
  for (const char c : std::string(" \t\n\r\"'\\#$%(),{}@\x7f") + '\0') {
    EXPECT_EQ(printed("a {{ v }} b", std::string("x") + c + "y"), "refused") << static_cast<int>(c);
  }
  for (const char* word : {"", "-i", ".if", "if", "unless", "or", "||", "!x"}) {
    EXPECT_EQ(printed("a {{ v }} b", word), "refused") << word;
    EXPECT_EQ(printed("a x{{ v }} b", word), std::string("a x") + word + " b");
  }
  EXPECT_EQ(printed("a {{ 'b {c} ' ~ v }} # d", "/x.y:1"), "a b {c} /x.y:1 # d");
  EXPECT_EQ(printed("{{ v | safe }}", "a b"), "a b");
}

TEST(Escaping, FiltersEncodeForOneArgument) {
  EXPECT_EQ(printed("a {{ v | quote }}", "it's $X #"), R"(a 'it'\''s $X #')");
  EXPECT_EQ(printed("a {{ v | logformat | quote }}", "5% x"), "a '5%% x'");
  EXPECT_EQ(printed("a ^{{ v | regex_escape }}$", "a.b c"), R"(a ^a\.b\040c$)");
  for (const char* text : {"5%", "a\nb", "", "if", "-f", "}"})
    EXPECT_EQ(printed("a {{ v | quote }}", text), "refused") << text;
  EXPECT_EQ(printed("a str({{ v | quote }})", "x),env(y"), "refused");
  EXPECT_EQ(printed("a \"{{ v | quote }}\"", "$X"), "refused");
}

TEST(Escaping, QuotesThatALaterFilterBrokeProtectNothing) {
  for (const char* line : {"a {{ (v | quote)[:6] }}", "a {{ (v | quote).split(',')[0] }}",
                           "a {{ v | quote | to_json }}", "a {{ v | quote | trim(\"'\") }}"}) {
    EXPECT_EQ(printed(line, "$X y,z"), "refused") << line;
  }
  EXPECT_EQ(printed("a {{ v | quote | lower }}", "IF"), "refused");
  EXPECT_EQ(printed("a {{ v | quote | replace('z', '') }}", "izf"), "refused");
  EXPECT_EQ(printed("a {{ v | logformat | urldecode }}", "%0a"), "refused");
  EXPECT_EQ(printed("a {{ v | quote | upper }}-{{ v | quote }}", "x y"), "a 'X Y'-'x y'");
}

TEST(Escaping, ATrackedLoopWithinALineFollowsThatLinesRules) {
  const auto each = [](const std::string& body) {
    return "{% for inner in resources.strict.list() %}" + body + "{% endfor %}";
  };
  EXPECT_EQ(printed("a \"" + each("{{ v | quote }}") + "\"", "$X"), "refused");
  EXPECT_EQ(printed("a str(" + each("{{ v | quote }}") + ")", "x),env(y"), "refused");
  EXPECT_EQ(printed("ssl/a.pem" + each(" {{ v }}"), "[verify", true), "refused");
  EXPECT_EQ(printed("k " + each("{{ v }}"), "a b", true), "k a b");
}

TEST(Escaping, OutsideTextCantEndAKeyOrALineOfAMap) {
  EXPECT_EQ(printed("k {{ v }}", "a b #;", true), "k a b #;");
  EXPECT_EQ(printed("k {{ v }}", "a\nb", true), "refused");
  for (const char* key : {"a b", "a\tb", "#a", ""})
    EXPECT_EQ(printed("{{ v }} x", key, true), "refused") << key;
  for (const char* name : {"a b", "[verify", "!a"})
    EXPECT_EQ(printed("ssl/a.pem {{ v }}", name, true), "refused") << name;
}

}  // namespace
}  // namespace tactile::render

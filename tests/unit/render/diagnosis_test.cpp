#include "render/fixture.hpp"

namespace tactile::render {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kEach = "{% for t in resources.things.list() %}";

config::Config with_snippets(const std::string& main, const std::map<std::string, std::string>& snippets) {
  config::Config config = Fixture::configure(main);
  for (const auto& [name, text] : snippets) config.snippets[name] = {text, {name}};
  return config;
}

std::string failure(Fixture& f) { return f.renderer->render().error().describe(); }

TEST(Errors, ShowTheLineTheCallsAndTheObject) {
  Fixture f(with_snippets(
      "{% include 'outer' %}",
      {{"outer", "{% from 'macros' import all %}\n{{ all() }}"},
       {"macros",
        "{% macro all() %}{% for s in resources.strict.list() %}{{ one(s) }}{% endfor %}{% endmacro %}\n"
        "{% macro one(s) %}\n\té {{ s.spec.hots }}\n{% endmacro %}"}}));
  f.put("a", "{host: x}", "strict");
  EXPECT_EQ(failure(f), R"(macros:3:8: strict ns/a: 's.spec.hots' is undefined; did you mean 'host'?
  3 |  é {{ s.spec.hots }}
    |       ^^^^^^^^^^^
  in one, called from macros:1:59
  in all, called from outer:2:4
  included from main:1:4
  while rendering haproxy.cfg for strict ns/a)");
}

TEST(Errors, OfOutsideTextShowThemToo) {
  Fixture f(with_snippets(kEach + "{% include 'line' %}{% endfor %}", {{"line", "user {{ t.spec }}\n"}}));
  f.put("a", "two words");
  f.render();
  EXPECT_EQ(f.effects.begin()->second.rejection->detail, R"(  1 | user {{ t.spec }}
    |         ^^^^^^
  included from main:1:42
  while rendering haproxy.cfg for things ns/a
)");
}

TEST(Errors, OfALaterStageShowThemToo) {
  Fixture f(with_snippets("{% include 'lines' %}", {{"lines", "global\n  sideways on\n"}}));
  f.render();
  EXPECT_EQ(f.renderer->reject(f.line("sideways"), "unknown keyword").error().describe(),
            R"(lines:2:3: unknown keyword
  2 |   sideways on
    |   ^^^^^^^^^^^
  included from main:1:4)");
}

TEST(Errors, ShowOnlyAPartOfALongLine) {
  Fixture f(Fixture::configure(std::string(5000, 'a') + "{{ resources.thing }}" + std::string(5000, 'b')));
  const std::string text = failure(f);
  EXPECT_THAT(text, HasSubstr("there is no watched resource 'thing'; did you mean 'things'?"));
  EXPECT_LT(text.size(), 400);
}

struct Many : Fixture {
  Many(const std::string& main, int count) : Fixture(configure(main)) {
    for (int i = 0; i < count; ++i) put(fmt::format("n{}", i), "{}");
  }
};

TEST(Runaway, LoopsThatMultiplyAreStopped) {
  Many f(kEach + kEach + kEach + "x\n{% endfor %}{% endfor %}{% endfor %}", 2000);
  EXPECT_THAT(failure(f), HasSubstr("main:1:80: the loops of haproxy.cfg have more than 2000000 iterations"));
}

TEST(Runaway, IterationsThatAddUpToTooMuchTextAreStopped) {
  Many f(kEach + "{{ 'x' * 10000000 }}\n{% endfor %}", 2000);
  EXPECT_THAT(failure(f), HasSubstr("main:1:4: haproxy.cfg grows past 268435456 bytes"));
}

TEST(Runaway, SlicesAndSearchesCount) {
  for (const char* body : {"{% do kept.append(text[1:]) %}", "{% if -1 in numbers %}{% endif %}"}) {
    Fixture f(
        Fixture::configure(fmt::format("{{% set kept, text, numbers = [], 'x' * 10**7, range(10**6) %}}{{% "
                                       "for i in numbers %}}{}{{% endfor %}}",
                                       body)));
    EXPECT_THAT(failure(f), HasSubstr("runs for more than")) << body;
  }
}

TEST(Runaway, AMacroCannotComeToHoldItself) {
  Fixture f(Fixture::configure(
      "{% set ns = namespace() %}{% macro m() %}{{ ns.a }}{% endmacro %}{% set ns.f = m %}"));
  EXPECT_THAT(failure(f), HasSubstr("a macro can't be added to a value"));
}

TEST(Escaping, ManySpansInOneLineAreEachJudgedByTheirPlace) {
  Fixture f(Fixture::configure(kEach +
                               "acl{% for x in t.spec.split(',') %} {{ x | quote }}{% endfor %}"
                               " {{ 'f(' if t.spec.endswith('b') }}{{ t.spec[0] | quote }}\n{% endfor %}"));
  std::string many;
  for (int i = 0; i < 200'000; ++i) many += "a,";
  f.put("a", "'" + many + "a'");
  f.put("b", "'" + many + "b'");
  f.render();
  EXPECT_EQ(f.rejection("a"), "");
  EXPECT_THAT(f.rejection("b"), HasSubstr("inside parentheses"));
}

TEST(Escaping, AListOfWhichNothingIsLeftCannotDropAWord) {
  for (const char* list :
       {"t.spec.split()", "t.spec | regex_findall('x') | map('upper')", "[t.spec] | select('eq', 1)"}) {
    Fixture f(Fixture::configure(kEach + "set-header A {{ " + list + " | join(',') }} if x\n{% endfor %}"));
    f.put("a", "' '");
    f.render();
    EXPECT_THAT(f.rejection("a"), HasSubstr("drops a word")) << list;
  }
}

TEST(Redaction, AUrlThatSafeVouchesForHidesItsSecret) {
  Fixture f(Fixture::configure(
      kEach + "{{ http.fetch('https://u.test/' ~ t.data.a | b64decode | safe) }}{% endfor %}"));
  f.apply("things", yaml("{kind: Secret, metadata: {namespace: ns, name: a}, data: {a: aHVudGVyMg==}}"));
  f.render();
  EXPECT_EQ(f.renderer->take_demands().urls.begin()->first.shown(), "https://<secret>");
}

TEST(Scopes, ALoopSeesWhatItsModulesAndCallersDo) {
  const std::string count = "{% set n = resources.others.list() | length %}";
  Fixture module(with_snippets(
      count + kEach + "{% import 's' as m with context %}{{ m.n is defined }}\n{% endfor %}", {{"s", ""}}));
  module.put("a", "1");
  EXPECT_EQ(module.render(), "False\n");

  Fixture f(Fixture::configure("{% macro inner() %}{{ caller() }}{% endmacro %}{% macro outer() %}" + kEach +
                               "{% call inner() %}{{ caller() }}{% endcall %}{% endfor %}{% endmacro %}" +
                               count + "{% call outer() %}{{ n }}\n{% endcall %}"));
  f.put("a", "1");
  EXPECT_EQ(f.render(), "0\n");
  f.put("b", "{}", "others");
  EXPECT_EQ(f.render(), "1\n");
}

TEST(Inheritance, ALoopInABlockStaysTracked) {
  Fixture f(with_snippets(
      "{% extends 'base' %}{% set word = 'user' %}{% block body %}{{ super() }}end\n{% endblock %}"
      "{% block line %}{{ word }} {{ t.spec }}\n{% endblock %}",
      {{"base",
        "{% block body %}" + kEach + "{% block line scoped %}{% endblock %}{% endfor %}{% endblock %}"}}));
  for (int i = 0; i < 100; ++i) f.put(fmt::format("n{}", i), "a");
  f.render();
  const std::uint64_t cold = f.steps;
  f.put("n0", "b");
  EXPECT_THAT(f.render(),
              testing::AllOf(testing::StartsWith("user b\nuser a\n"), testing::EndsWith("a\nend\n")));
  EXPECT_LT(f.steps * 50, cold);
}

TEST(Inheritance, AnAliasOfTheLoopThatRemembersRunsTheInnerLoopWhole) {
  Fixture f(Fixture::configure("{% for _ in [1] %}{% set outer = loop %}" + kEach +
                               "{{ outer.changed(t.spec) }}\n{% endfor %}{% endfor %}"));
  for (const char* name : {"a", "b", "c"}) f.put(name, "1");
  EXPECT_EQ(f.render(), "True\nFalse\nFalse\n");
  f.put("a", "2");
  EXPECT_EQ(f.render(), "True\nTrue\nFalse\n");
}

std::vector<std::string> whole_runs(const std::string& main) {
  const auto renderer = Renderer::create(Fixture::configure(main), {.profiles = true}).value();
  for (const std::string name : {"a", "b"})
    renderer->update("things",
                     {.objects = {{{"ns", name}, yaml("{metadata: {namespace: ns, name: " + name + "}}")}}});
  EXPECT_TRUE(renderer->render());
  std::vector<std::string> lines;
  for (const auto& [where, reason, items] : renderer->profile().whole_runs) {
    EXPECT_EQ(items, 2);
    lines.push_back(where.to_string() + ": " + reason);
  }
  return lines;
}

TEST(Profile, NamesEachLoopThatRunsWholeWithItsReason) {
  EXPECT_THAT(whole_runs(kEach + "x\n{% else %}y{% endfor %}"), IsEmpty());
  EXPECT_THAT(whole_runs(kEach + "{{ loop.index }}{% endfor %}"), ElementsAre("main:1:4: it reads `loop`"));
  EXPECT_THAT(whole_runs(kEach + "{% break %}{% endfor %}"), ElementsAre(HasSubstr("`break`")));
  EXPECT_THAT(whole_runs("{% set a %}" + kEach + "{% endfor %}{% endset %}"),
              ElementsAre(HasSubstr("captured")));
  EXPECT_THAT(whole_runs("{% set l = [] %}" + kEach + "{% do l.append(1) %}{% endfor %}"),
              ElementsAre(HasSubstr("is edited")));
  EXPECT_THAT(whole_runs("a '" + kEach + "x{% endfor %}'"), ElementsAre(HasSubstr("inside quotes")));
  EXPECT_THAT(whole_runs("{% for t in resources.things.list() | reverse %}{% endfor %}"),
              ElementsAre("main:1:13: the filter needs all the items"));
  EXPECT_THAT(whole_runs("{% for t in resources.things.list()[1:] %}{% endfor %}"),
              ElementsAre(HasSubstr("slice")));
}

}  // namespace
}  // namespace tactile::render

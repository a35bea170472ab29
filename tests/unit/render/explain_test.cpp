#include "render/fixture.hpp"

namespace tactile::render {
namespace {

using testing::ElementsAre;

/// Each thing emits a row under one key, if the other that it names exists.
class Explain : public testing::Test {
 protected:
  void render(const std::string& main) {
    f.emplace(Fixture::configure(main, R"(tables: {t: {template: "{% for t in resources.things.list() %}
      {% if resources.others.get(t.spec) %}{% do emit(1, {'n': t.metadata.name | length}) %}{% endif %}{% endfor %}"}})"));
    f->put("a", "g");
    f->put("bb", "h");
    f->put("for-a", "{group: g}", "others");
    f->put("for-bb", "{group: h}", "others");
    ASSERT_THAT(f->render(), testing::Not(testing::StartsWith("error")));
  }
  /// The names of the objects behind a line.
  std::vector<std::string> behind(int line) {
    const Provenance found = f->renderer->explain("haproxy.cfg", {line}).at(0);
    std::vector<std::string> names;
    names.reserve(found.objects.size());
    for (const ObjectRef& ref : found.objects) names.push_back(ref.key.name);
    return names;
  }
  std::vector<int> lines_of(const std::string& resource, const std::string& name) {
    std::vector<int> numbers;
    for (const Provenance& line : f->renderer->explain({resource, {"ns", name}}).lines)
      numbers.push_back(line.number);
    return numbers;
  }

  std::optional<Fixture> f;
};

TEST_F(Explain, GoesThroughEachRowToItsOwnObjectsAlone) {
  for (const std::string loop :
       {"{% for row in tables.t.get(1) %}{{ row.n }}\n{% endfor %}",
        "{% for row in tables.t.get(1) | sort(attribute='n') | map(attribute='n') %}{{ row }}\n{% endfor %}",
        "{% for row in tables.t.get(1) %}{{ loop.index }}\n{% endfor %}",
        "{% for group in tables.t.groups() %}{% for row in group %}{{ row.n }}\n{% endfor %}{% endfor %}"}) {
    SCOPED_TRACE(loop);
    render("top\n" + loop + "end");
    EXPECT_THAT(behind(1), ElementsAre());
    EXPECT_THAT(behind(2), ElementsAre("a", "for-a"));
    EXPECT_THAT(behind(3), ElementsAre("bb", "for-bb"));
    EXPECT_THAT(behind(4), ElementsAre());
    EXPECT_THAT(lines_of("things", "a"), ElementsAre(2));
    EXPECT_THAT(lines_of("others", "for-bb"), ElementsAre(3));
  }
}

TEST_F(Explain, ALineOfSeveralFragmentsHasTheObjectsOfAll) {
  render("top\n  all{% for t in resources.things.list() %} x{% endfor %} end\n");
  EXPECT_THAT(behind(2), ElementsAre("a", "bb"));
  const Provenance line = f->renderer->explain({"things", {"ns", "bb"}}).lines.at(0);
  EXPECT_EQ(line.text, "  all x x end");
  EXPECT_EQ(line.template_line.to_string(), "main:2:3");
  EXPECT_THAT(line.template_text, testing::StartsWith("  all{% for"));
}

}  // namespace
}  // namespace tactile::render

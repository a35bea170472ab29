#include <random>

#include "core/encoding.hpp"
#include "core/issuing.hpp"
#include "core/json.hpp"
#include "render/fixture.hpp"

namespace tactile::render {
namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  std::size_t below(std::size_t limit) { return engine_() % limit; }
  std::string pick(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

 private:
  std::mt19937 engine_;
};

/// A resource, a namespace, and the fields of an object besides its name.
using Draw = std::function<std::array<std::string, 3>(Dice&)>;

std::string summary(Fixture& f) {
  std::string text = f.render();
  if (text.starts_with("error")) return text;
  for (const auto& [path, chunks] : f.files.files()) {
    text += "\n== " + path + "\n" + f.files.text(path);
    for (const auto& [key, chunk] : chunks)
      EXPECT_TRUE(chunk.view().ends_with('\n') || key == chunks.rbegin()->first) << chunk.view();
  }
  for (const auto& [object, effects] : f.effects) {
    text += "\n" + object.to_string() + " " + to_json(effects.status) + " " +
            effects.rejection.value_or(Error()).to_string();
    for (const std::string& warning : effects.warnings) text += " " + warning;
  }
  return text;
}

/// Returns how many renders ended with some object set aside.
int compare_with_cold(const config::Config& config, const Draw& draw, unsigned seeds) {
  int with_rejections = 0;
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    Dice dice(seed);
    Fixture warm(config);
    std::map<std::string, store::ChangeSet> cluster;
    std::string history;
    for (int round = 0; round < 40; ++round) {
      for (std::size_t edits = 1 + dice.below(3); edits > 0; --edits) {
        const auto [resource, metadata, fields] = draw(dice);
        const Value drawn =
            yaml(fmt::format("{{metadata: {{name: {}, creationTimestamp: '200{}', {}}}, {}}}",
                             dice.pick({"a", "b", "c", "d"}), dice.below(3), metadata, fields));
        const store::ChangeSet change{
            .objects = {{store::ObjectKey::of(drawn), dice.below(5) == 0 ? Value() : drawn}}};
        history += fmt::format("{} {} {}\n", resource, change.objects.begin()->first.to_string(),
                               to_json(change.objects.begin()->second));
        cluster[resource].merge(change);
        warm.renderer->update(resource, change);
      }
      history += "render\n";
      Fixture cold(config);
      for (const auto& [resource, objects] : cluster) cold.renderer->update(resource, objects);
      EXPECT_EQ(summary(warm), summary(cold)) << "seed " << seed << "\n" << history;
      if (testing::Test::HasFailure()) return 0;
      with_rejections += std::ranges::any_of(
          warm.effects, [](const auto& entry) { return entry.second.rejection.has_value(); });
    }
  }
  return with_rejections;
}

unsigned seeds() {
  const char* wanted = std::getenv("TACTILE_SEEDS");
  return wanted == nullptr ? 12 : std::stoul(wanted);
}

const std::string kTables = R"(
templateSnippets:
  line: {template: "{{ prefix }} {{ t.metadata.name }}\n"}
tables:
  claims:
    template: |
      {% for t in resources.things.list() %}
      {% if rejected(t) %}{% do emit((t.spec.group, t.spec.rank), {'text': 'closed'}, order=t.metadata.creationTimestamp) %}
      {% else %}{% do emit((t.spec.group, t.spec.rank), {'text': t.spec.text, 'owner': t.metadata.name}, order=t.metadata.creationTimestamp) %}
      {% endif %}
      {% endfor %}
  winners:
    template: |
      {% for g in tables.claims.groups() %}
      {% set winner = g | first %}
      {% do emit(winner.text, g.key[0]) %}
      {% for row in g if row != winner and row.owner %}{% do warn(row.owner, 'lost') %}{% endfor %}
      {% endfor %}
)";

const std::vector<std::string> kTemplates = {
    // Views, aggregates, outer variables and macros.
    R"({% set prefix = (resources.strict.list() | first).spec.rank | default('none') %}
{% macro members(group) %}
{% for o in resources.others.list() | selectattr('spec.group', 'eq', group) | sort(attribute='spec.rank', reverse=true) %}
  member {{ o.metadata.name }} {{ prefix }}
{% else %}
  nobody
{% endfor %}
{% endmacro %}
count {{ resources.things.list() | rejectattr('spec.rank', 'eq', 1) | list | length }}
{% for t in resources.things.list() | sort(attribute='spec.group') if t.spec.rank %}
{% include 'line' %}{{ members(t.spec.group) }}{% do status(t, {'seen': prefix}) %}
{% endfor %}
ranks{% for r in resources.others.list() | map(attribute='spec.rank') | select %} {{ r }}{% endfor %})",
    // Loops that run whole.
    R"({% set seen = [] %}{% set n = namespace(total=0) %}
{% for t in resources.things.list() %}
{% for o in resources.others.fetch(t.spec.group) if o.spec.rank not in seen %}{% do seen.append(o.spec.rank) %}{% endfor %}
{% endfor %}
{% for t in resources.things.list() %}{% set n.total = n.total + t.spec.rank %}{% endfor %}
{% set late = [0] %}{% for t in resources.things.list() %}{{ late | length }}{% endfor %}{% do late.append(1) %}
{% set turn = cycler('a', 'b') %}{% for t in resources.things.list() %}{{ turn.next() }}{% endfor %}{{ turn.current }}
{% set comma = joiner() %}{% for t in resources.things.list() %}{{ comma() }}{{ t.spec.rank }}{% endfor %}
{% set stack = range(99) %}{% for t in resources.things.list() %}{{ stack.pop() }}{% endfor %}
{% set sorted = resources.others.list() | map(attribute='spec.rank') | list %}{% do sorted.sort() %}{{ sorted | join }}
{% set copy = resources.others.list() | list %}{% do copy.append(1) %}
{{ seen | join(' ') }} {{ n.total }} {{ copy | length }}
{% for o in resources.others.list() %}{{ loop.index }}{{ o.metadata.name }}{% if o.spec.rank == 2 %}{% break %}{% endif %}{% endfor %}
{% set text %}{% for t in resources.things.list() %}{{ t.spec.rank }} {% endfor %}{% endset %}{{ text | length }}
{% for n in tables.claims.groups() | map('length') %}{{ n }}{% endfor %})",
    // Errors through tables, lookups, files and filters.
    R"({% for g in tables.winners.groups() %}
winner {{ g.key[0] }}{% for group in g %} {{ group }}{% endfor +%}
{% endfor %}
{% for o in resources.others.list() %}
{% if o.spec.rank == 2 and not tables.claims.groups(o.spec.group) %}{{ fail('no claim') }}{% endif %}
{{ file('file', o.spec.group, o.spec.text) }} {{ resources.things.get('ns', o.metadata.name).spec.rank | default('-x') }}
{% endfor %}
{% for s in resources.strict.list() if s.spec.rank == 2 and s.spec.group == 'g' %}{{ s.spec.text }}{% endfor %})",
    R"({% set limit = resources.strict.list() | length %}
{% for t in resources.things.list() %}
{% for o in resources.others.fetch(t.spec.group) %}
{{ o.spec.text }} {{ t.spec.text if o.spec.rank > limit }}
{% endfor %}
{% endfor %}
{% for text in resources.things.list() | map(attribute='spec.encoded') | map('b64decode') %}{{ text }}{% endfor %})",
};

TEST(Incremental, EqualsAColdRenderOverRandomEdits) {
  const Draw draw = [](Dice& dice) -> std::array<std::string, 3> {
    return {
        dice.pick({"things", "things", "others", "others", "strict"}), "namespace: ns",
        fmt::format("spec: {{group: {}, rank: {}, text: '{}', encoded: '{}'}}", dice.pick({"g", "h", "i"}),
                    dice.below(3), dice.pick({"p", "q", "r", "s", "not fine"}),
                    dice.pick({"aGk=", "aG8=", "aGE=", "aGU=", "!"}))};
  };
  int with_rejections = 0;
  for (const std::string& source : kTemplates) {
    SCOPED_TRACE(source);
    const config::Config config = Fixture::configure(source, kTables);
    ASSERT_THAT(Fixture(config).render(), testing::Not(testing::StartsWith("error")));
    with_rejections += compare_with_cold(config, draw, seeds());
  }
  EXPECT_GT(with_rejections, 100);
}

TEST(Incremental, TheBundledLibrariesEqualAColdRenderOverRandomEdits) {
  const std::string pem = base64_encode(generate_self_signed("test").value());
  const Draw draw = [&](Dice& dice) -> std::array<std::string, 3> {
    const std::string ns = "namespace: " + dice.pick({"one", "one", "two"});
    const auto name = [&] { return dice.pick({"a", "b", "c"}); };
    const auto host = [&] { return dice.pick({"x.test", "y.test", "'*.test'", "''"}); };
    const auto backend = [&] {
      return fmt::format("{{service: {{name: {}, port: {}}}}}", dice.pick({"a", "a", "b", "c", "'not fine'"}),
                         dice.pick({"{number: 80}", "{name: web}"}));
    };
    const auto path = [&] {
      return fmt::format("{{path: {}, pathType: {}, backend: {}}}", dice.pick({"/", "/a", "/a/b"}),
                         dice.pick({"Exact", "Prefix"}), backend());
    };
    const auto endpoint = [&] {
      return fmt::format("{{addresses: [10.0.0.{}], conditions: {}}}", dice.below(3),
                         dice.pick({"{}", "{ready: false}", "{ready: false, terminating: true}"}));
    };
    switch (dice.below(8)) {
      case 0:
        return {"services", ns,
                dice.pick({"spec: {ports: [{name: web, port: 80}]}",
                           "spec: {type: ExternalName, externalName: far.test}"})};
      case 1:
      case 2:
        return {"endpointslices", ns + ", labels: {kubernetes.io/service-name: " + name() + "}",
                fmt::format("addressType: IPv4, ports: [{{name: web, port: 8080}}], endpoints: [{}, {}]",
                            endpoint(), endpoint())};
      case 3:
        return {"secrets", ns, "data: {tls.crt: '" + dice.pick({pem, "aGk="}) + "'}"};
      case 4:
        return {"ingressclasses", "labels: {}",
                "spec: {controller: " + dice.pick({"tactile.dev/ingress-controller", "other"}) + "}"};
      default:
        return {"ingresses", ns,
                fmt::format("spec: {{ingressClassName: {}, tls: [{{secretName: {}}}], rules: [{{host: {}, "
                            "http: {{paths: [{}, {}]}}}}]{}}}",
                            dice.pick({"tactile", "tactile", "a"}), name(), host(), path(), path(),
                            dice.below(3) == 0 ? ", defaultBackend: " + backend() : "")};
    }
  };
  const config::Config config =
      config::load("templatingSettings: {extraContext: {publishAddresses: [192.0.2.1]}}", "c").value();
  EXPECT_GT(compare_with_cold(config, draw, seeds() / 2), 20);
}

TEST(Libraries, TheUsersOfAServiceOrASecretAddNothingToTheCostOfAChange) {
  const auto costs = [](int size) {
    Fixture f(config::load("{}", "c").value());
    const auto add_ingress = [&](const std::string& name) {
      f.put(name,
            "{ingressClassName: tactile, tls: [{secretName: s}], rules: [{host: " + name +
                ".test, http: {paths: [{backend: {service: {name: s, port: {number: 80}}}}]}}]}",
            "ingresses");
    };
    const auto renew = [&] {
      f.apply("secrets", yaml("{metadata: {namespace: ns, name: s}, data: {tls.crt: '" +
                              base64_encode(generate_self_signed("test").value()) + "'}}"));
    };
    f.put("s", "{ports: [{port: 80}]}", "services");
    renew();
    for (int i = 0; i < size; ++i) {
      add_ingress(fmt::format("b{}", i));
      f.apply("endpointslices",
              yaml(fmt::format(
                  "{{metadata: {{namespace: ns, name: s{0}, labels: {{kubernetes.io/service-name: s}}}},"
                  " addressType: IPv4, ports: [{{port: 80}}], endpoints: [{{addresses: [10.0.0.{0}]}}]}}",
                  i)));
    }
    EXPECT_THAT(f.render(), testing::HasSubstr("server 10.0.0.1:80"));
    add_ingress("a");
    f.render();
    EXPECT_THAT(f.files.text("maps/certificates.crtlist"), testing::HasSubstr("ssl/ns_s.pem a.test"));
    const std::uint64_t new_first_user = f.steps;
    renew();
    f.render();
    return std::pair(new_first_user, f.steps);
  };
  EXPECT_EQ(costs(50), costs(2));
}

TEST(Libraries, RefuseAddressOptionsOfTheWrongShape) {
  for (const std::string option : {"publishService", "publishAddresses"}) {
    Fixture f(config::load("templatingSettings: {extraContext: {" + option + ": edge}}", "c").value());
    EXPECT_THAT(f.render(), testing::HasSubstr("the option " + option + " must be"));
  }
}

}  // namespace
}  // namespace tactile::render

#include "config/load.hpp"

#include "config/selector.hpp"
#include "core/helpers.hpp"

namespace tactile::config {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Key;
using testing::StartsWith;

const LibraryFiles kLibraries = {{"library/base/library.yaml", R"(
watchedResources:
  services: {apiVersion: v1, resources: services, onError: isolate, ignoreFields: [status]}
templatingSettings: {extraContext: {port: 80, timeouts: {client: 1s, server: 2s}}})"},
                                 {"library/base/haproxy.cfg.j2", "global\n"},
                                 {"library/base/snippets/shared.j2", "base"},
                                 {"library/base/maps/routes.map.j2", ""},
                                 {"library/base/files/404.http.j2", ""},
                                 {"library/base/ssl/default.pem.j2", ""},
                                 {"library/addon/library.yaml", "libraries: [base]"},
                                 {"library/addon/snippets/shared.j2", "addon"},
                                 {"library/addon/tables/routes.j2", ""}};

Config loaded(std::string_view text) {
  auto config = load(text, "f", kLibraries);
  if (!config) throw std::runtime_error(error_of(config));
  return *config;
}
std::string errors(std::string_view text) { return error_of(load(text, "f", kLibraries)); }

TEST(Load, NothingGivesAllLibrariesWithEachOverWhatItNeeds) {
  for (const char* text : {"", "# comment\n", "maps:\ncontroller:\n", "libraries: [addon, base]"}) {
    const Config config = loaded(text);
    EXPECT_EQ(config.controller.debounce_interval, 500ms);
    EXPECT_EQ(config.haproxy_config.text, "global\n");
    EXPECT_EQ(config.snippets.at("shared").where.to_string(), "library/addon/snippets/shared.j2:1:1");
    EXPECT_THAT(config.tables, ElementsAre(Key("routes")));
    EXPECT_THAT(config.maps, ElementsAre(Key("routes.map")));
    EXPECT_THAT(config.files, ElementsAre(Key("404.http")));
    EXPECT_THAT(config.ssl_certificates, ElementsAre(Key("default.pem")));
  }
  EXPECT_EQ(loaded("libraries: [base]").snippets.at("shared").text, "base");
  EXPECT_TRUE(loaded("{libraries: [], haproxyConfig: {template: x}}").snippets.empty());
}

TEST(Load, TheBundledLibrariesAreTheFilesOnDisk) {
  EXPECT_EQ(error_of(load("", "f")), "no error");
  for (const auto& [path, text] : bundled_libraries()) EXPECT_EQ(text, must(read_file(path))) << path;
}

TEST(Load, EntriesReplaceAndSettingsMerge) {
  const Config config = loaded(R"(
controller: {debounceInterval: 1m1.5s, healthzPort: 9000}
watchedResources: {services: {labelSelector: a=b}}
templatingSettings: {extraContext: {timeouts: {server: 9s}, own: [1]}}
templateSnippets: {shared: {template: ""}})");
  EXPECT_EQ(config.controller.debounce_interval, 61500ms);
  EXPECT_EQ(config.controller.healthz_port, 9000);
  EXPECT_EQ(config.snippets.at("shared").text, "");
  EXPECT_EQ(config.extra_context, yaml("{port: 80, timeouts: {client: 1s, server: 9s}, own: [1]}"));

  const WatchedResource& services = config.watched_resources.at("services");
  EXPECT_EQ(services.resources, "services");
  EXPECT_EQ(services.label_selector, "a=b");
  EXPECT_EQ(services.on_error, OnError::isolate);
  Value object = yaml("{metadata: {namespace: a, name: b, managedFields: []}, status: {}}");
  for (const JsonPath& path : services.ignore_fields) object = path.erase(object);
  EXPECT_EQ(object, yaml("{metadata: {namespace: a, name: b}}"));
  EXPECT_THAT(services.index_by.at(1).select(object), ElementsAre("b"));
}

TEST(Load, ReportsEveryErrorWithItsPlace) {
  EXPECT_EQ(errors(R"(libraries: [base, gateway]
controler: {}
controller: {healthzPort: 70000, debounceInterval: 500}
watchedResources:
  teams:
    resources: Team
    indexBy: [metadata.name, "a[", 1]
    onError: skip
maps:
  a.map: text
  b.map: {colour: red}
)"),
            R"(f:1:19: libraries[1]: unknown library "gateway"; the choices are addon, base
f:2:1: controler: unknown field; did you mean 'controller'?
f:3:14: controller.healthzPort: 70000 is not a port (1 to 65535)
f:3:34: controller.debounceInterval: 500 is not a duration of up to 24h, such as 500ms, 2s or 1m30s
f:5:3: watchedResources.teams: needs both apiVersion and resources
f:6:5: watchedResources.teams.resources: expected the plural name in lower case, such as ingresses
f:7:30: watchedResources.teams.indexBy[1]: invalid JSONPath "a[": expected an index, a quoted key or '*' at character 3
f:7:36: watchedResources.teams.indexBy[2]: expected a string, found an integer (quote it)
f:8:5: watchedResources.teams.onError: unknown policy "skip"; the choices are stop, isolate
f:10:3: maps.a.map: expected a mapping, found a string
f:11:3: maps.b.map.template: expected a string, found nothing
f:11:11: maps.b.map.colour: unknown field; the fields here are template)");
}

TEST(Load, RefusesWhatCannotWork) {
  EXPECT_THAT(errors("libraries: []"), StartsWith("f:1:1: libraries: none of them has a haproxyConfig"));
  EXPECT_EQ(errors("libraries: base"), "f:1:1: libraries: expected a list, found a string");
  EXPECT_EQ(errors("[1]"), "f:1:1: expected a mapping, found a list");
  EXPECT_THAT(errors("maps: {}\n---\nfiles: {}"), StartsWith("f:3:1: a configuration is one YAML document"));
  EXPECT_THAT(errors("kind: Secret"), HasSubstr("unknown kind"));
  EXPECT_THAT(errors("{kind: HAProxyTemplateConfig, apiVersion: v1}"), HasSubstr("tactile.dev/v1alpha1"));
  EXPECT_THAT(errors("{kind: ConfigMap, data: {}}"), HasSubstr("data.config: expected a string"));
  EXPECT_THAT(errors("watchedResources: {services: {apiVersion: a/b/c}}"), HasSubstr("GROUP/VERSION"));
  EXPECT_THAT(errors("watchedResources: {services: {labelSelector: 'a b'}}"), HasSubstr("label selector"));
  for (const char* name : {"../x", "/x", "a/b", "..", "", "a b", "a\\n"}) {
    EXPECT_THAT(errors(fmt::format(R"(files: {{"{}": {{template: x}}}})", name)), HasSubstr("a file's name"));
  }
  for (const char* duration : {"-1s", "1d", "ms", "1.2.3s", "25h", "''", "1 s"}) {
    EXPECT_THAT(errors(fmt::format("controller: {{debounceInterval: {}}}", duration)),
                HasSubstr("not a duration"));
  }
}

TEST(Load, TemplatesKnowTheirPlaceInEveryWrapper) {
  const auto place = [](std::string_view text) { return loaded(text).haproxy_config.where.to_string(); };
  EXPECT_EQ(place("haproxyConfig:\n  template: |\n    global\n"), "f:3:5");
  EXPECT_EQ(place(R"(apiVersion: tactile.dev/v1alpha1
kind: HAProxyTemplateConfig
metadata: {name: x}
spec:
  haproxyConfig: {template: global})"),
            "f:5:29");
  const std::string config_map = R"(kind: ConfigMap
data:
  config: |
    haproxyConfig:
      template: |-
        global
)";
  EXPECT_EQ(place(config_map), "f:6:9");
  EXPECT_THAT(errors(config_map + "    mapz: {}\n"), StartsWith("f:7:5: mapz: unknown field"));
  EXPECT_THAT(errors(config_map + "    maps: ]\n"), StartsWith("f:7:11: invalid YAML"));
}

TEST(Selector, Labels) {
  const Value object = yaml("metadata: {labels: {a.io/app: web, rank: '5', blank: ''}}");
  for (const char* text : {"", "a.io/app", "a.io/app=web", " a.io/app == web , rank>4,rank<6", "none!=x",
                           "!none", "blank=", "a.io/app in (db, web)", "none notin (x)"}) {
    EXPECT_TRUE(must(Selector::parse_labels(text)).matches(object)) << text;
  }
  for (const char* text :
       {"none", "none=", "!rank", "rank!=5", "rank>5", "a.io/app<9", "rank=5,none", "rank notin (5)"}) {
    EXPECT_FALSE(must(Selector::parse_labels(text)).matches(object)) << text;
  }
  for (const char* text : {"a,", "=b", "a b", "a in b", "a in (b", "!a=b", "a>b", "a: b"}) {
    EXPECT_FALSE(Selector::parse_labels(text)) << text;
  }
}

TEST(Selector, Fields) {
  const Value object = yaml("{type: kubernetes.io/tls, spec: {flag: true, text: 'a,b'}}");
  for (const char* text :
       {"", "type=kubernetes.io/tls,spec.flag==true", "spec.none=", "type!=Opaque", R"(spec.text=a\,b)"}) {
    EXPECT_TRUE(must(Selector::parse_fields(text)).matches(object)) << text;
  }
  EXPECT_FALSE(must(Selector::parse_fields("spec.flag=true,type=Opaque")).matches(object));
  for (const char* text : {"type", "=x", "type = x"}) EXPECT_FALSE(Selector::parse_fields(text)) << text;
}

}  // namespace
}  // namespace tactile::config

#include "config/load.hpp"
#include "core/helpers.hpp"
#include "offline/cluster.hpp"
#include "offline/defaults.hpp"

namespace tactile::offline {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kConfig = R"(
libraries: []
haproxyConfig: {template: ""}
watchedResources:
  services: {apiVersion: v1, resources: services}
  chosen: {apiVersion: v1, resources: services, labelSelector: app=web, fieldSelector: spec.type=ClusterIP}
  classes: {apiVersion: networking.k8s.io/v1, resources: ingressclasses}
  gateways: {apiVersion: example.test/v1, resources: gateways}
  policies: {apiVersion: example.test/v1, resources: policies}
  mice: {apiVersion: example.test/v1, resources: mice})";

class Manifests : public testing::Test {
 protected:
  /// Each listed object and each note, or the errors.
  [[nodiscard]] std::vector<std::string> listed() const {
    const auto manifests = read_manifests({folder.path()}, folder / "config.yaml");
    if (!manifests) return {error_of(manifests)};
    const auto cluster = simulate_cluster(config::load(kConfig, "config.yaml").value(), *manifests);
    if (!cluster) return {error_of(cluster)};
    std::vector<std::string> lines;
    for (const auto& [resource, listing] : cluster->listings) {
      for (const auto& [key, object] : listing.objects) lines.push_back(resource + " " + key.to_string());
    }
    lines.insert(lines.end(), cluster->notes.begin(), cluster->notes.end());
    return lines;
  }

  ScratchFolder folder;
};

TEST_F(Manifests, ComeFromDocumentsListsAndFolders) {
  folder.write("a.yaml",
               "{apiVersion: v1, kind: Service, metadata: {name: a}}\n---\n"
               "{apiVersion: v1, kind: List, items: [{apiVersion: v1, kind: Service, metadata: {name: b}}]}");
  folder.write(
      "deep/er/c.json",
      R"({"apiVersion":"v1","kind":"ServiceList","items":[{"metadata":{"name":"c","namespace":"x"}}]})");
  folder.write("empty.yml", "{apiVersion: v1, kind: List, items: null}");
  for (const char* skipped : {"README.md", ".hidden/a.yaml", "._a.yaml", "config.yaml"})
    folder.write(skipped, "]");
  EXPECT_THAT(listed(), ElementsAre("services default/a", "services default/b", "services x/c"));
}

TEST_F(Manifests, MatchByVersionPluralAndSelectors) {
  folder.write("all.yaml", R"(
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Service, metadata: {name: a, labels: {app: web}}}
- {apiVersion: v1, kind: Service, metadata: {name: b, labels: {app: web}}, spec: {type: NodePort}}
- {apiVersion: serving.test/v1, kind: Service, metadata: {name: other}}
- {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: c, namespace: stray}}
- {apiVersion: example.test/v1, kind: Gateway, metadata: {name: g}}
- {apiVersion: example.test/v1, kind: Policy, metadata: {name: p}}
- {apiVersion: example.test/v1, kind: Mouse, metadata: {name: m}}
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  spec: {group: example.test, scope: Cluster, names: {kind: Mouse, plural: mice}})");
  EXPECT_THAT(listed(),
              ElementsAre("chosen default/a", "classes c", "gateways default/g", "mice m",
                          "policies default/p", "services default/a", "services default/b",
                          HasSubstr("customresourcedefinitions"), HasSubstr("serving.test/v1 services")));
}

TEST_F(Manifests, AnObjectGivenTwiceNamesBothPlaces) {
  const std::string a = folder.write("a.yaml", "\n{apiVersion: v1, kind: Service, metadata: {name: web}}");
  const std::string b = folder.write(
      "b.yaml", "apiVersion: v1\nkind: ServiceList\nitems:\n- metadata: {name: web, namespace: default}");
  EXPECT_THAT(listed(), ElementsAre(b + ":4:3: Service default/web is given twice, first at " + a + ":2:1"));
}

TEST_F(Manifests, EveryBadFileIsReported) {
  folder.write("blank.yaml", "# nothing\n");
  EXPECT_THAT(listed(), ElementsAre(folder.path() + ": there are no manifests in it"));
  folder.write("a.yaml", "a: [");
  folder.write("b.yaml", "kind: Service");
  EXPECT_THAT(listed(), ElementsAre(testing::AllOf(HasSubstr("a.yaml:2:1: invalid YAML"),
                                                   HasSubstr("b.yaml:1:1: expected a Kubernetes object"))));
  EXPECT_THAT(error_of(read_manifests({folder / "none.yaml"})), HasSubstr("none.yaml: No such file"));
}

Result<Value> stored(std::string_view members) {
  return as_stored(yaml(fmt::format("{{apiVersion: v1, metadata: {{name: a}}, {}}}", members)), true);
}

TEST(Defaults, OfServices) {
  const Value service =
      must(stored("kind: Service, spec: {selector: null, ports: [{port: 80}, {port: 53, protocol: UDP, "
                  "targetPort: dns}]}"));
  EXPECT_EQ(
      to_json(service["spec"]),
      R"({"internalTrafficPolicy":"Cluster","ports":[{"port":80,"protocol":"TCP","targetPort":80},)"
      R"({"port":53,"protocol":"UDP","targetPort":"dns"}],"sessionAffinity":"None","type":"ClusterIP"})");
}

TEST(Defaults, OfEndpoints) {
  const Value slice = yaml(
      "{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: a}, ports: [{port: 80}]}");
  EXPECT_EQ(must(as_stored(slice, true))["ports"], yaml("[{name: '', port: 80, protocol: TCP}]"));
  EXPECT_EQ(must(stored("kind: Endpoints, subsets: [{ports: [{port: 80}]}]"))["subsets"],
            yaml("[{ports: [{port: 80, protocol: TCP}]}]"));
}

TEST(Defaults, OfSecrets) {
  const Value secret = must(stored(R"(kind: Secret, data: {a: "b2\nxk", b: b2xk}, stringData: {b: new})"));
  EXPECT_EQ(secret["data"], yaml("{a: b2xk, b: bmV3}"));
  EXPECT_EQ(secret["type"], "Opaque");
  EXPECT_TRUE(secret["stringData"].is_undefined());
}

TEST(Defaults, RefuseWhatTheApiServerWould) {
  EXPECT_EQ(error_of(stored("kind: Secret, data: {a: hunter2}")),
            R"(data["a"] is not base64; plain text goes in stringData)");
  EXPECT_EQ(error_of(as_stored(yaml("metadata: {name: a, annotations: {redirect: true}}"), true)),
            R"(metadata.annotations["redirect"] must be a string: quote it)");
  EXPECT_THAT(error_of(stored("kind: Service, spec: {ports: [{port: '80'}]}")),
              HasSubstr("remove its quotes"));
  EXPECT_EQ(error_of(stored("kind: Service, spec: {selector: {port: '80'}}")), "no error");
  EXPECT_THAT(error_of(as_stored(yaml("kind: Service"), true)), HasSubstr("metadata.name"));
}

}  // namespace
}  // namespace tactile::offline

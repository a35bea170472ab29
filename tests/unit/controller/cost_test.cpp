#include <gmock/gmock.h>

#include "agent/wire.hpp"
#include "config/load.hpp"
#include "core/issuing.hpp"
#include "core/json.hpp"
#include "pipeline/pipeline.hpp"

namespace tactile::controller {
namespace {

using pipeline::Pipeline;

struct Cost {
  std::uint64_t steps;
  std::uint64_t parsed;
  std::uint64_t sent;
};

struct Shape {
  std::string name;
  std::string config;
  bool one_host = false;
};

const std::string kHandWritten = R"(
libraries: []
watchedResources:
  ingresses: {apiVersion: networking.k8s.io/v1, resources: ingresses}
  services: {apiVersion: v1, resources: services}
  endpointslices: {apiVersion: discovery.k8s.io/v1, resources: endpointslices}
maps:
  hosts.map:
    template: |
      {% for ingress in resources.ingresses.list() | sort(attribute="spec.rules.0.host") %}
      {% for entry in ingress.spec.rules[0].http.paths %}
      {{ ingress.spec.rules[0].host }}{{ entry.path }} app_{{ entry.backend.service.name }}
      {% endfor %}
      {% endfor %}
haproxyConfig:
  template: |
    {% set ours = resources.ingresses.list() | selectattr("spec.ingressClassName", "eq", "tactile") %}
    {% set prefix = "app_" %}
    {% macro servers(service) %}
    {% for slice in resources.endpointslices.list() | selectattr("metadata.labels.service", "eq", service) %}
    {% for endpoint in slice.endpoints %}
      server {{ prefix }}{{ endpoint.addresses[0] }} {{ endpoint.addresses[0] }}:{{ slice.ports[0].port }}
    {% endfor %}
    {% endfor %}
    {% endmacro %}
    # {{ ours | length }} Ingresses
    defaults web
      mode http
    frontend web from web
      bind :8080
      use_backend %[base,map_beg({{ path("map", "hosts.map") }})]
    {% for ingress in ours | sort(attribute="metadata.name", reverse=true) %}
    backend {{ prefix }}{{ ingress.metadata.name }} from web
    {{ servers(ingress.metadata.name) }}
    {% endfor %}
)";

/// A pipeline that serves some apps, each an Ingress with a Service and two
/// endpoints.
class Cluster {
 public:
  Cluster(const Shape& shape, int apps)
      : one_host_(shape.one_host),
        pipeline_(Pipeline::create(config::load(shape.config, "config").value(), {3, 4, 0},
                                   {.fallback_certificate = generate_self_signed("test").value()})
                      .value()) {
    for (int app = 0; app < apps; ++app) {
      put_service(2 * app);
      put_endpoints(2 * app, 2, 1);
      put_route(2 * app, "old");
    }
    const haproxy::Rollout::Step first = cycle();
    EXPECT_TRUE(pipeline_->checked(first.check, haproxy::Faults()));
    EXPECT_TRUE(pipeline_->rollout().next({}).ship);
  }

  void put_service(int app) { put("services", app, "", R"("spec": {"ports": [{"port": 80}]})"); }

  void put_endpoints(int app, int count, int first) {
    std::string list;
    for (int i = 0; i < count; ++i)
      list += fmt::format(R"({}{{"addresses": ["10.0.0.{}"]}})", i > 0 ? "," : "", first + i);
    put("endpointslices", app,
        fmt::format(R"("kubernetes.io/service-name": "{0}", "service": "{0}")", name(app)),
        R"("addressType": "IPv4", "ports": [{"port": 8080}], "endpoints": [)" + list + "]");
  }

  void put_route(int app, const std::string& path) {
    put("ingresses", app, "",
        fmt::format(
            R"("spec": {{"ingressClassName": "tactile", "rules": [{{"host": "{}.test", "http": {{"paths": [
          {{"path": "/{}/{}", "pathType": "Prefix", "backend": {{"service": {{"name": "{}", "port": {{"number": 80}}}}}}}}]}}}}]}})",
            one_host_ ? "one" : name(app), path, name(app), name(app)));
  }

  /// Of admitting the route that was put last.
  Cost cost_of_a_trial() {
    const Cost before{pipeline_->renderer().steps(), pipeline_->rollout().bytes_parsed(), 0};
    const pipeline::Trial trial = pipeline_->try_object("ingresses", latest_route_);
    EXPECT_TRUE(trial.obstacle.empty() && !trial.fault && !trial.check);
    EXPECT_GT(pipeline_->renderer().steps(), before.steps);
    return {pipeline_->renderer().steps() - before.steps, pipeline_->rollout().bytes_parsed() - before.parsed,
            0};
  }

  void erase_route(int app) {
    pipeline_->renderer().update("ingresses", {.objects = {{{"ns", name(app)}, {}}}});
  }

  /// Of the changes since the last call, which must ship at once and need no
  /// reload.
  Cost cost() {
    const Cost before{pipeline_->renderer().steps(), pipeline_->rollout().bytes_parsed(), 0};
    const haproxy::Rollout::Step step = cycle();
    EXPECT_TRUE(step.ship);
    EXPECT_EQ(step.reload_reason, "");
    return {pipeline_->renderer().steps() - before.steps, pipeline_->rollout().bytes_parsed() - before.parsed,
            agent::encode({.files = step.ship.value_or(FileDelta())}).size()};
  }

 private:
  static std::string name(int app) { return fmt::format("app{:05}", app); }

  void put(const std::string& resource, int app, const std::string& labels, const std::string& fields) {
    const Value object =
        parse_json(fmt::format(R"({{"metadata": {{"namespace": "ns", "name": "{}", "labels": {{{}}}}}, {}}})",
                               name(app), labels, fields))
            .value();
    if (resource == "ingresses") latest_route_ = object;
    pipeline_->renderer().update(resource, {.objects = {{store::ObjectKey::of(object), object}}});
  }

  haproxy::Rollout::Step cycle() {
    Result<> done = pipeline_->render();
    if (done) done = pipeline_->validate();
    EXPECT_TRUE(done) << done.error().to_string();
    return pipeline_->rollout().next({});
  }

  bool one_host_;
  Value latest_route_;
  std::unique_ptr<Pipeline> pipeline_;
};

std::vector<std::pair<std::string, Cost>> measure(const Shape& shape, int apps) {
  Cluster cluster(shape, apps);
  const int app = apps + 1;  // Odd, so new, and in the middle.
  std::vector<std::pair<std::string, Cost>> costs;
  cluster.put_service(app);
  cluster.put_endpoints(app, 2, 1);
  cluster.put_route(app, "new");
  costs.emplace_back("add a route", cluster.cost());
  cluster.put_route(app, "edited");
  costs.emplace_back("edit a route", cluster.cost());
  cluster.put_endpoints(app, 3, 1);
  costs.emplace_back("add an endpoint", cluster.cost());
  cluster.put_endpoints(app, 3, 2);
  costs.emplace_back("edit an endpoint", cluster.cost());
  cluster.put_endpoints(app, 2, 2);
  costs.emplace_back("delete an endpoint", cluster.cost());
  cluster.erase_route(app);
  costs.emplace_back("delete a route", cluster.cost());
  costs.emplace_back("admit a route", cluster.cost_of_a_trial());
  return costs;
}

class CostOfAChange : public testing::TestWithParam<Shape> {};

TEST_P(CostOfAChange, IsTheSameAt5000IngressesAsAt10) {
  const auto small = measure(GetParam(), 10);
  const auto large = measure(GetParam(), 5000);
  for (std::size_t i = 0; i < small.size(); ++i) {
    const auto& [change, few] = small[i];
    const Cost& many = large[i].second;
    fmt::print(
        "{:<12} {:<18} steps {:>4} {:>4}  parsed {:>4} {:>4}  sent "
        "{:>4} {:>4}\n",
        GetParam().name, change, few.steps, many.steps, few.parsed, many.parsed, few.sent, many.sent);
    EXPECT_LE(many.steps * 10, few.steps * 12) << change;
    EXPECT_LE(many.parsed * 10, few.parsed * 12) << change;
    EXPECT_LE(many.sent * 10, few.sent * 12) << change;
  }
}

INSTANTIATE_TEST_SUITE_P(Shapes, CostOfAChange,
                         testing::Values(Shape{"bundled", ""}, Shape{"one_host", "", true},
                                         Shape{"hand_written", kHandWritten}),
                         [](const auto& parameter) { return parameter.param.name; });

}  // namespace
}  // namespace tactile::controller

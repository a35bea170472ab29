#include "validation/fixtures.hpp"

#include <algorithm>

#include "config/spec.hpp"
#include "core/issuing.hpp"

namespace tactile::validation {
namespace {

using config::Fixture;

bool same_name(const Fixture& a, const Fixture& b) {
  const auto key = [](const Fixture& fixture) {
    store::ObjectKey found = store::ObjectKey::of(fixture.object);
    if (found.ns.empty()) found.ns = "default";
    return found;
  };
  return a.resource == b.resource && key(a) == key(b);
}

/// An API server refuses a TLS Secret with no data, so that can stand for one with any key pair.
Result<Value> with_key_pair(const Value& object) {
  if (object["kind"] != "Secret" || object["type"] != "kubernetes.io/tls" || !object["data"].is_undefined() ||
      !object["stringData"].is_undefined()) {
    return object;
  }
  const auto expiry =
      std::chrono::floor<std::chrono::days>(std::chrono::system_clock::now()) + std::chrono::days(2);
  const auto issued = issue_under_new_authority({{{"fixture.test"}, "serverAuth"}}, expiry);
  if (!issued) return fail(issued.error());
  const auto& pair = issued->pairs[0];
  return object.with("stringData", Value::map({{"tls.crt", pair.certificate}, {"tls.key", pair.key}}));
}

/// Whether its kind is that of the key it stands under, by the rules that place any manifest.
bool belongs(const Fixture& fixture, const config::Config& config,
             std::vector<offline::Manifest> definitions) {
  config::Config alone;
  alone.watched_resources = {
      {fixture.resource, config.watched_resources.at(fixture.resource)},
      {"", {.api_version = "apiextensions.k8s.io/v1", .resources = std::string(config::kDefinitions)}}};
  definitions.push_back({fixture.object, fixture.where});
  const auto cluster = offline::simulate_cluster(alone, definitions);
  return !cluster || cluster->unwatched.empty();
}

}  // namespace

config::TestInputs combine(const config::TestInputs& shared, const config::TestInputs& own) {
  config::TestInputs inputs = own;
  for (const Fixture& fixture : shared.fixtures) {
    if (std::ranges::none_of(own.fixtures, std::bind_front(same_name, fixture)))
      inputs.fixtures.push_back(fixture);
  }
  inputs.urls.insert(shared.urls.begin(), shared.urls.end());
  inputs.extra_context = config::overlay(shared.extra_context, own.extra_context);
  return inputs;
}

Result<offline::Listings, Errors> list_fixtures(const config::Config& config,
                                                const std::vector<Fixture>& fixtures) {
  std::vector<offline::Manifest> definitions;
  for (const Fixture& fixture : fixtures) {
    if (fixture.resource == config::kDefinitions) definitions.push_back({fixture.object, fixture.where});
  }
  std::vector<offline::Manifest> manifests;
  Errors errors;
  for (const Fixture& fixture : fixtures) {
    if (fixture.resource != config::kDefinitions && !belongs(fixture, config, definitions)) {
      const config::WatchedResource& watched = config.watched_resources.at(fixture.resource);
      errors.push_back(
          {fmt::format("a {} of {} is not among the {} of {}; if it is, add its CRD under {}",
                       fixture.object["kind"].as_string(), fixture.object["apiVersion"].as_string(),
                       watched.resources, watched.api_version, config::kDefinitions),
           fixture.where});
    }
    const auto object = with_key_pair(fixture.object);
    if (!object) return fail(Errors{object.error()});
    manifests.push_back({*object, fixture.where});
  }
  if (!errors.empty()) return fail(std::move(errors));
  auto cluster = offline::simulate_cluster(config, manifests);
  if (!cluster) return fail(cluster.error());
  return std::move(cluster->listings);
}

}  // namespace tactile::validation

#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/json_path.hpp"
#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile::config {

struct TestSuite;

struct Template {
  std::string text;
  /// Where the text starts. Each of its lines is indented to this column.
  Position where;
};
using Templates = std::map<std::string, Template, std::less<>>;

enum class OnError : std::uint8_t { stop, isolate };

/// With `on_demand`, only metadata is watched, and an object is fetched once a template reads it.
enum class StoreKind : std::uint8_t { full, on_demand };

struct WatchedResource {
  std::string api_version;
  /// The plural name in the API's URLs.
  std::string resources;
  /// Namespace and name, unless the configuration says otherwise.
  std::vector<JsonPath> index_by;
  /// Its own `ignoreFields`, and `watchedResourcesIgnoreFields`.
  std::vector<JsonPath> ignore_fields;
  std::string label_selector;
  std::string field_selector;
  OnError on_error = OnError::stop;
  /// Empty for all of them.
  std::vector<std::string> namespaces;
  StoreKind store = StoreKind::full;
  /// It reads as empty for as long as the API server doesn't know the kind.
  bool optional = false;
  bool validation_webhook = false;
  /// Where it was last written.
  Position where;
};

struct LeaderElection {
  bool enabled = true;
  std::string lease_name = "tactile-leader";
  std::chrono::milliseconds lease_duration{15'000};
  std::chrono::milliseconds renew_deadline{10'000};
  std::chrono::milliseconds retry_period{2'000};

  bool operator==(const LeaderElection&) const = default;
};

/// The HAProxy pods, and how to reach their agents. All is in the controller's namespace.
struct Fleet {
  /// A label selector; empty if none was given.
  std::string pod_selector;
  std::string credentials_secret;
  int agent_port = 5555;
};

/// The text of a JSONPath.
struct WrittenPath {
  /// Such as "watchedResources.teams.indexBy[1]".
  std::string field;
  std::string text;
  Position where;
};

struct ControllerSettings {
  std::chrono::milliseconds debounce_interval{500};
  int healthz_port = 8181;
  int metrics_port = 9281;
  int webhook_port = 9443;
  /// On loopback only.
  int debug_port = 8182;
  LeaderElection leader_election;
};

/// An operator's configuration, with the defaults filled in and the libraries merged under it.
struct Config {
  ControllerSettings controller;
  Fleet fleet;
  /// Such as "https://example.test:8443": where a URL that holds outside text may lead.
  std::vector<std::string> allowed_origins;
  std::map<std::string, WatchedResource, std::less<>> watched_resources;
  /// A mapping: the variables of every template.
  Value extra_context = Value::map();
  Templates snippets;
  Templates tables;
  Templates maps;
  Templates files;
  Templates ssl_certificates;
  Template haproxy_config;
  /// The bundled ones that are merged in.
  std::vector<std::string> libraries;
  /// Null without `validationTests`.
  std::shared_ptr<const TestSuite> tests;

  /// For the validators: every JSONPath, and where the top-level fields are. "" is the spec itself.
  std::vector<WrittenPath> written_paths;
  std::map<std::string, Position, std::less<>> places;
};

}  // namespace tactile::config

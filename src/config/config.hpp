#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/json_path.hpp"
#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile::config {

struct Template {
  std::string text;
  /// Where the text starts. Each of its lines is indented to this column.
  Position where;
};
using Templates = std::map<std::string, Template, std::less<>>;

enum class OnError : std::uint8_t { stop, isolate };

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
};

struct ControllerSettings {
  std::chrono::milliseconds debounce_interval{500};
  int healthz_port = 8181;
};

/// An operator's configuration, with the defaults filled in and the libraries merged under it.
struct Config {
  ControllerSettings controller;
  std::map<std::string, WatchedResource, std::less<>> watched_resources;
  /// A mapping: the variables of every template.
  Value extra_context = Value::map();
  Templates snippets;
  Templates tables;
  Templates maps;
  Templates files;
  Templates ssl_certificates;
  Template haproxy_config;
};

}  // namespace tactile::config

#include "offline/defaults.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <cmath>
#include <vector>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/sharing.hpp"

namespace tactile::offline {
namespace {

constexpr std::size_t kUsualMembers = 8;

/// To look is much cheaper than to copy, and most of an object is in order.
bool is_in_order(const Value& value) {
  return !value.is_real() && std::ranges::is_sorted(value.keys(), {}, &Value::as_string) &&
         std::ranges::none_of(value.values(), &Value::is_null) &&
         std::ranges::all_of(value.children(), is_in_order);
}

Value sorted_without_nulls(const Value& value) {
  if (is_in_order(value)) return value;
  boost::container::small_vector<Value, kUsualMembers> children;
  if (value.is_list()) {
    for (const Value& item : value.items()) children.push_back(sorted_without_nulls(item));
    return Value::list(std::span(children.data(), children.size()));
  }
  if (value.is_real()) {  // JSON's 80.0 is 80, as YAML's is.
    const double real = value.as_real();
    return std::abs(real) < 0x1p63 && std::trunc(real) == real ? static_cast<std::int64_t>(real) : value;
  }
  boost::container::small_vector<Value, kUsualMembers> keys;
  for (std::size_t i = 0; i < value.keys().size(); ++i) {
    if (!value.values()[i].is_null()) keys.push_back(value.keys()[i]);
  }
  std::ranges::sort(keys, {}, &Value::as_string);
  for (const Value& key : keys) children.push_back(sorted_without_nulls(value[key.as_string()]));
  return sharing::map({keys.data(), keys.size()}, {children.data(), children.size()});
}

Value with_default(const Value& map, std::string_view key, const Value& fallback) {
  const Value& given = map[key];
  const bool unset = given.is_undefined() || given.is_null() || given == "" || identical(given, 0);
  return unset && !fallback.is_undefined() ? map.with(key, fallback) : map;
}

/// `map` with `edit` applied to each item of its list `key`.
Value with_each(const Value& map, std::string_view key, Value (*edit)(const Value&)) {
  if (!map[key].is_list()) return map;
  std::vector<Value> items;
  for (const Value& item : map[key].items()) items.push_back(edit(item));
  return map.with(key, Value::list(items));
}

Result<> check_strings(const Value& map, std::string_view name) {
  if (!map.is_map() && !map.is_undefined() && !map.is_null()) return fail("{} must be a mapping", name);
  for (const Value& key : map.keys()) {
    const Value& member = map[key.as_string()];
    if (!member.is_string() && !member.is_null()) {
      return fail("{}[{}] must be a string: quote it", name, to_json(key));
    }
  }
  return {};
}

Result<Value> secret(const Value& object) {
  std::vector<std::pair<Value, Value>> data;
  for (const std::string_view field : {"data", "stringData"}) {
    if (const auto checked = check_strings(object[field], field); !checked) return fail(checked.error());
    for (const Value& key : object[field].keys()) {
      const std::string_view text = object[field][key.as_string()].as_string();
      const auto bytes = field == "data" ? base64_decode(text) : Result<std::string>(std::string(text));
      if (!bytes) return fail("data[{}] is not base64; plain text goes in stringData", to_json(key));
      data.emplace_back(key, base64_encode(*bytes));
    }
  }
  const Value typed = with_default(object, "type", "Opaque").without("stringData");
  return data.empty() ? typed : typed.with("data", Value::map(data));
}

/// In the built-in kinds that route, these fields are numbers. As text, one would match no other port.
bool has_port_as_text(const Value& value) {
  if (value["port"].is_string() || value["number"].is_string()) return true;
  // A selector's keys are labels.
  return std::ranges::any_of(value.children(), [&](const Value& child) {
    return &child != &value["selector"] && has_port_as_text(child);
  });
}

Value tcp_port(const Value& port) { return with_default(port, "protocol", "TCP"); }
Value service_port(const Value& port) { return with_default(tcp_port(port), "targetPort", port["port"]); }
Value slice_port(const Value& port) { return with_default(tcp_port(port), "name", ""); }
Value subset(const Value& endpoints) { return with_each(endpoints, "ports", tcp_port); }

Value service_spec(const Value& given) {
  Value spec = with_default(with_default(given, "type", "ClusterIP"), "sessionAffinity", "None");
  if (spec["type"] != "ExternalName") spec = with_default(spec, "internalTrafficPolicy", "Cluster");
  if (spec["type"] == "NodePort" || spec["type"] == "LoadBalancer")
    spec = with_default(spec, "externalTrafficPolicy", "Cluster");
  return with_each(spec, "ports", service_port);
}

/// Fills in the `default`s of a CRD's schema, from the top down as the API server does.
Value with_schema_defaults(const Value& value, const Value& schema) {
  if (!schema.is_map()) return value;
  if (value.is_list()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) items.push_back(with_schema_defaults(item, schema["items"]));
    return Value::list(items);
  }
  if (!value.is_map()) return value;
  Value filled = value;
  const Value& properties = schema["properties"];
  for (const Value& key : properties.keys()) {
    const Value& given = value[key.as_string()];
    const Value& fallback = properties[key.as_string()]["default"];
    if ((given.is_undefined() || given.is_null()) && !fallback.is_undefined())
      filled = filled.with(key, fallback);
  }
  std::vector<Value> members;
  for (const Value& key : filled.keys()) {
    const Value& named = properties[key.as_string()];
    members.push_back(with_schema_defaults(filled[key.as_string()],
                                           named.is_map() ? named : schema["additionalProperties"]));
  }
  return Value::map_like(filled, members);
}

Result<Value> with_defaults_of_kind(const Value& object) {
  const auto is = [&](std::string_view api_version, std::string_view kind) {
    return object["apiVersion"].as_string() == api_version && object["kind"].as_string() == kind;
  };
  if ((is("v1", "Service") || is("networking.k8s.io/v1", "Ingress") ||
       is("discovery.k8s.io/v1", "EndpointSlice")) &&
      (has_port_as_text(object["spec"]) || has_port_as_text(object["ports"]))) {
    return fail("a port's number is given as text: remove its quotes");
  }
  if (is("v1", "Secret")) return secret(object);
  if (is("v1", "Service")) return object.with("spec", service_spec(object["spec"]));
  if (is("v1", "Namespace")) {
    const Value& metadata = object["metadata"];
    return object.with(
        "metadata",
        metadata.with("labels", metadata["labels"].with("kubernetes.io/metadata.name", metadata["name"])));
  }
  if (is("v1", "Endpoints")) return with_each(object, "subsets", subset);
  if (is("discovery.k8s.io/v1", "EndpointSlice")) return with_each(object, "ports", slice_port);
  return object;
}

}  // namespace

Result<Value> as_stored(const Value& manifest, bool namespaced, const Value& schema) {
  const Value& given = manifest["metadata"];
  const Value metadata =
      namespaced ? with_default(given, "namespace", "default") : given.without("namespace");
  if (metadata["name"].as_string().empty()) return fail("metadata.name must be given, as a string");
  if (namespaced && !metadata["namespace"].is_string()) return fail("metadata.namespace must be a string");
  for (const std::string field : {"labels", "annotations"}) {
    if (const auto checked = check_strings(metadata[field], "metadata." + field); !checked) {
      return fail(checked.error());
    }
  }
  const auto object = with_defaults_of_kind(manifest.with("metadata", metadata));
  if (!object) return fail(object.error());
  return sorted_without_nulls(with_schema_defaults(*object, schema));
}

Value as_applied(const Value& object, const Value& stored, std::string_view now) {
  const auto keep = [](Value edited, const Value& old, std::initializer_list<std::string_view> fields) {
    for (const std::string_view field : fields) edited = with_default(edited, field, old[field]);
    return edited;
  };
  Value metadata = keep(object["metadata"], stored["metadata"], {"creationTimestamp", "generation", "uid"});
  if (stored.is_undefined()) metadata = with_default(metadata, "creationTimestamp", now);
  Value applied = keep(object, stored, {"status"}).with("metadata", metadata);
  if (object["apiVersion"] == "v1" && object["kind"] == "Service" &&
      object["spec"]["type"] != "ExternalName") {
    applied = applied.with("spec", keep(object["spec"], stored["spec"],
                                        {"clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy"}));
  }
  return sorted_without_nulls(applied);
}

}  // namespace tactile::offline

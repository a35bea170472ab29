#include "kube/typed/schema.hpp"

#include <cctype>

namespace tactile::kube::detail {

Value annotate(Value schema, const Note* note, const Value& initial) {
  const bool has_default = initial.is_number() || initial.is_bool() || !initial.as_string().empty();
  if (has_default && (note == nullptr || !note->required)) schema = schema.with("default", initial);
  if (note == nullptr) return schema;
  if (!note->description.empty()) schema = schema.with("description", note->description);
  if (note->minimum) schema = schema.with("minimum", *note->minimum);
  if (note->maximum) schema = schema.with("maximum", *note->maximum);
  if (note->list_key.empty()) return schema;
  return schema.with("x-kubernetes-list-type", "map")
      .with("x-kubernetes-list-map-keys", Value::list({note->list_key}));
}

Value object_schema(const std::vector<std::pair<Value, Value>>& properties, std::span<const Note> notes) {
  std::vector<Value> required;
  for (const Note& note : notes) {
    if (note.required) required.emplace_back(note.field);
  }
  return Value::map({{"type", "object"},
                     {"required", required.empty() ? Value() : Value::list(required)},
                     {"properties", Value::map(properties)}});
}

Value definition(const Type& type, const Value& schema) {
  Value properties = schema["properties"];
  // An object with no spec gets the defaults of its fields too.
  if (const Value spec = properties["spec"]; spec.is_map() && spec["required"].is_undefined()) {
    properties = properties.with("spec", spec.with("type", "object").with("default", Value::map()));
  }
  std::vector<Value> columns;
  columns.reserve(type.columns.size());
  for (const Column& column : type.columns) {
    columns.push_back(
        Value::map({{"name", column.name},
                    {"type", column.type},
                    {"jsonPath", column.path},
                    {"description", column.description.empty() ? Value() : column.description}}));
  }
  std::string singular = type.kind;
  std::ranges::transform(singular, singular.begin(), [](unsigned char c) { return std::tolower(c); });

  const Resource resource = type.resource();
  const Value version = Value::map(
      {{"name", resource.version()},
       {"served", true},
       {"storage", true},
       {"subresources", properties["status"].is_map() ? Value::map({{"status", Value::map()}}) : Value()},
       {"additionalPrinterColumns", columns.empty() ? Value() : Value::list(columns)},
       {"schema", Value::map({{"openAPIV3Schema", schema.with("properties", properties)}})}});
  const Value names =
      Value::map({{"kind", type.kind},
                  {"plural", type.plural},
                  {"singular", singular},
                  {"shortNames", type.short_names.empty() ? Value() : encode(type.short_names)}});
  return Value::map({{"apiVersion", "apiextensions.k8s.io/v1"},
                     {"kind", "CustomResourceDefinition"},
                     {"metadata", Value::map({{"name", resource.to_string()}})},
                     {"spec", Value::map({{"group", resource.group()},
                                          {"scope", type.namespaced ? "Namespaced" : "Cluster"},
                                          {"names", names},
                                          {"versions", Value::list({version})}})}});
}

}  // namespace tactile::kube::detail

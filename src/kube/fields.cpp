#include "kube/fields.hpp"

#include <algorithm>

#include "core/encoding.hpp"
#include "core/json.hpp"

namespace tactile::kube {

bool is_part_of(const Value& part, const Value& whole) {
  if (part.is_list()) return std::ranges::equal(part.items(), whole.items(), is_part_of);
  if (!part.is_map()) return part == whole;
  return std::ranges::all_of(part.keys(), [&](const Value& key) {
    return is_part_of(part[key.as_string()], whole[key.as_string()]);
  });
}

Value with_metadata_entry(const Value& object, std::string_view field, std::string_view key, Value value) {
  const Value& metadata = object["metadata"];
  const Value entries = metadata[field].is_map() ? metadata[field] : Value::map();
  return object.with("metadata", metadata.with(field, entries.with(key, std::move(value))));
}

Value with_applied_hash(const Value& object) {
  return with_metadata_entry(object, "annotations", "tactile.dev/applied-hash",
                             sha256(to_json(object)).substr(0, 32));
}

Value controller_of(const Value& object) {
  for (const Value& owner : object["metadata"]["ownerReferences"].items()) {
    if (owner["controller"].as_bool()) return owner;
  }
  return {};
}

Value applied_fields(const Value& object, std::string_view manager, std::string_view subresource) {
  for (const Value& entry : object["metadata"]["managedFields"].items()) {
    if (entry["manager"].as_string() == manager && entry["operation"].as_string() == "Apply" &&
        entry["subresource"].as_string() == subresource) {
      return entry["fieldsV1"];
    }
  }
  return {};
}

}  // namespace tactile::kube

#include "kube/fields.hpp"

#include <algorithm>

namespace tactile::kube {

bool is_part_of(const Value& part, const Value& whole) {
  if (part.is_list()) return std::ranges::equal(part.items(), whole.items(), is_part_of);
  if (!part.is_map()) return part == whole;
  return std::ranges::all_of(part.keys(), [&](const Value& key) {
    return is_part_of(part[key.as_string()], whole[key.as_string()]);
  });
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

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

Value with_others_items(const Value& wanted, const Value& actual, const Value& own) {
  Value merged = wanted;
  for (const Value& key : wanted.keys()) {
    const Value& list = wanted[key.as_string()];
    if (!list.is_list()) continue;
    std::vector<Value> ours;
    std::vector<Value> all;
    for (const Value& item : actual[key.as_string()].items())
      (is_part_of(own, item) ? ours : all).push_back(item);
    all.insert(all.end(), list.items().begin(), list.items().end());
    merged =
        merged.with(key, is_part_of(list, Value::list(ours)) ? actual[key.as_string()] : Value::list(all));
  }
  return merged;
}

Value with_metadata_entry(const Value& object, std::string_view field, std::string_view key, Value value) {
  const Value& metadata = object["metadata"];
  const Value entries = metadata[field].is_map() ? metadata[field] : Value::map();
  return object.with("metadata", metadata.with(field, entries.with(key, std::move(value))));
}

Value with_applied_hash(const Value& object) {
  static constexpr std::string_view kHash = "tactile.dev/applied-hash";
  // An object that was read back holds its last hash, which must not count.
  const Value blank = with_metadata_entry(object, "annotations", kHash, "");
  const Value& metadata = blank["metadata"];
  const Value hashed = Value::list(
      {blank.without("metadata"), metadata.without("annotations"), metadata["annotations"].without(kHash)});
  return with_metadata_entry(object, "annotations", kHash, sha256(to_json(hashed)).substr(0, 32));
}

Value only_over(const Value& existing, const Value& wanted) {
  // Only a creation ignores the version.
  const Value& metadata = wanted["metadata"];
  return wanted.with("metadata", existing.is_undefined() ? metadata.with("resourceVersion", "1")
                                                         : metadata.with("uid", existing["metadata"]["uid"]));
}

Request deletion_of(const Resource& resource, const Value& object) {
  const Value options = Value::map({{"preconditions", Value::map({{"uid", object["metadata"]["uid"]}})},
                                    {"propagationPolicy", "Background"}});
  return {.verb = Verb::remove,
          .resource = resource,
          .object = store::ObjectKey::of(object),
          .body = to_json(options)};
}

Value with_edits(const Value& stored, const Value& before, const Value& after) {
  if (stored.is_undefined() || stored.kind() != after.kind()) return after;
  if (before == after) return stored;
  if (after.is_list()) {
    std::vector<Value> items;
    for (const Value& item : after.items()) {
      const auto is_earlier = [&](const Value& other) {
        const std::string_view name = item["type"].is_string() ? "type" : "name";
        return other == item || (item[name].is_string() && other[name] == item[name]);
      };
      const auto earlier = std::ranges::find_if(before.items(), is_earlier);
      const auto index = static_cast<std::size_t>(earlier - before.items().begin());
      items.push_back(earlier != before.items().end() && index < stored.items().size()
                          ? with_edits(stored.items()[index], *earlier, item)
                          : item);
    }
    return Value::list(items);
  }
  if (!after.is_map()) return after;
  Value merged = stored;
  for (const Value& key : before.keys()) {
    if (after.find(key) == nullptr) merged = merged.without(key.as_string());
  }
  for (const Value& key : after.keys()) {
    const std::string_view name = key.as_string();
    if (before[name] != after[name])
      merged = merged.with(key, with_edits(stored[name], before[name], after[name]));
  }
  constexpr std::string_view kTime = "lastTransitionTime";
  return before["status"] != after["status"] && before[kTime] == after[kTime] ? merged.without(kTime)
                                                                              : merged;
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

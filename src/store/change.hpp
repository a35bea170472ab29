#pragma once

#include <map>
#include <string>

#include "core/value.hpp"

namespace tactile::store {

/// Names an object within its resource. The namespace is empty for a cluster-scoped one.
struct ObjectKey {
  std::string ns;
  std::string name;

  static ObjectKey of(const Value& object) {
    const Value& metadata = object["metadata"];
    return {std::string(metadata["namespace"].as_string()), std::string(metadata["name"].as_string())};
  }
  /// "namespace/name", or "name".
  [[nodiscard]] std::string to_string() const { return ns.empty() ? name : ns + "/" + name; }
  auto operator<=>(const ObjectKey&) const = default;
};

/// Stands for an object of which only the metadata is known. The API's own name for that.
inline constexpr std::string_view kStubKind = "PartialObjectMetadata";
inline bool is_stub(const Value& object) { return object["kind"].as_string() == kStubKind; }

/// What happened to the objects of one resource. Later changes to an object replace earlier ones.
struct ChangeSet {
  /// `objects` is a complete listing: whatever it lacks is gone.
  bool complete = false;
  /// The object as it is now, or undefined if it was deleted.
  std::map<ObjectKey, Value> objects;

  void merge(ChangeSet later) {
    if (later.complete) {
      *this = std::move(later);
      return;
    }
    for (auto& [key, object] : later.objects) objects[key] = std::move(object);
  }
};

}  // namespace tactile::store

#pragma once

#include <cstdint>

#include "kube/api.hpp"
#include "kube/typed/codec.hpp"

/// A typed resource is a plain struct with `static inline const Type kType`, a member `ObjectMeta metadata`,
/// and TACTILE_FIELDS. For a kind that someone else defines, list only the fields that you need.
namespace tactile::kube {

using Key = store::ObjectKey;

/// A column of `kubectl get`.
struct Column {
  std::string name;
  /// "integer", "number", "string", "boolean" or "date".
  std::string type;
  /// Such as ".spec.replicas".
  std::string path;
  std::string description;
};

struct Type {
  /// "v1" or "group/version".
  std::string api_version;
  std::string kind;
  std::string plural;
  bool namespaced = true;
  std::vector<std::string> short_names;
  std::vector<Column> columns;

  [[nodiscard]] Resource resource() const { return {api_version, plural}; }
};

struct OwnerReference {
  std::string api_version;
  std::string kind;
  std::string name;
  std::string uid;
  bool controller = false;
};
TACTILE_FIELDS(OwnerReference, api_version, kind, name, uid, controller)

struct ObjectMeta {
  std::string name;
  std::string namespace_;
  std::string uid;
  std::int64_t generation = 0;
  std::optional<std::string> deletion_timestamp;
  std::map<std::string, std::string> labels;
  std::map<std::string, std::string> annotations;
  std::vector<OwnerReference> owner_references;

  [[nodiscard]] Key key() const { return {namespace_, name}; }
};
TACTILE_FIELDS(ObjectMeta, name, namespace_, uid, generation, deletion_timestamp, labels, annotations,
               owner_references)

/// Leave `last_transition_time` empty: writing a status sets it, and moves it only when `status` changes.
struct Condition {
  std::string type;
  /// "True", "False" or "Unknown".
  std::string status;
  std::string reason;
  std::string message;
  std::optional<std::int64_t> observed_generation;
  std::optional<std::string> last_transition_time;

  static constexpr Note kNotes[] = {{.field = "type", .required = true},
                                    {.field = "status", .required = true}};
};
TACTILE_FIELDS(Condition, type, status, reason, message, observed_generation, last_transition_time)

template <typename T>
concept TypedResource = detail::Described<T> && requires(T object) {
  { T::kType } -> std::convertible_to<Type>;
  { object.metadata } -> std::convertible_to<ObjectMeta>;
};

/// Makes `owner` the controller of `owned`, which is then deleted with it, and whose changes reconcile it.
template <TypedResource Owned, TypedResource Owner>
void set_owner(Owned& owned, const Owner& owner) {
  std::erase_if(owned.metadata.owner_references,
                [](const OwnerReference& other) { return other.controller; });
  owned.metadata.owner_references.push_back(
      {Owner::kType.api_version, Owner::kType.kind, owner.metadata.name, owner.metadata.uid, true});
}

}  // namespace tactile::kube

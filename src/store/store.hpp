#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/json_path.hpp"
#include "core/value.hpp"
#include "store/change.hpp"

namespace tactile::store {

/// One string per `indexBy` path. A number or boolean is written out; a missing field is "".
using IndexKey = std::vector<std::string>;

/// How a value, found in an object or asked for by a template, is written in an IndexKey.
std::string index_text(const Value& value);

/// An object that really changed. `before` is undefined if it is new, `after` if it is gone.
struct Change {
  ObjectKey key;
  Value before;
  Value after;
};

/// The objects of one resource, indexed, without `metadata.resourceVersion` and the ignored fields.
class Store {
 public:
  Store(std::vector<JsonPath> index_by, std::vector<JsonPath> ignored);

  /// Returns the changes that are visible once the ignored fields are gone, in key order.
  std::vector<Change> apply(const ChangeSet& changes);

  /// Undefined if there is no such object.
  [[nodiscard]] const Value& get(const ObjectKey& key) const;
  /// The objects with an index key that starts with `prefix`, each once, in key order.
  [[nodiscard]] std::vector<ObjectKey> find(std::span<const std::string> prefix) const;
  /// More than one where a path with `*` finds several values; none if `object` is undefined.
  [[nodiscard]] std::vector<IndexKey> index_keys(const Value& object) const;
  [[nodiscard]] std::size_t index_width() const { return index_by_.size(); }

 private:
  void commit(const Change& change);

  std::vector<JsonPath> index_by_;
  std::vector<JsonPath> ignored_;
  std::map<ObjectKey, Value> objects_;
  std::set<std::pair<IndexKey, ObjectKey>> index_;
};

}  // namespace tactile::store

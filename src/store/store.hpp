#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/json_path.hpp"
#include "core/value.hpp"
#include "store/change.hpp"

namespace tactile::store {

/// The values of the first few `indexBy` paths. A number or boolean counts as its text, and a missing field
/// as "".
struct Prefix {
  /// Unique among the prefixes of all widths.
  std::string bytes;
  std::size_t width = 0;

  void extend(const Value& value);
  auto operator<=>(const Prefix&) const = default;
};
using Prefixes = boost::container::small_vector<Prefix, 2>;

struct Stored {
  Value object;
  /// For the store's owner to set.
  Origin origin = kAuthor;
};

/// An object that really changed. `before.object` is undefined if it is new.
struct Change {
  ObjectKey key;
  Stored before;
  /// Null if it is gone. Valid until the next `apply`.
  Stored* after = nullptr;
};

/// The objects of one resource, indexed, without `metadata.resourceVersion` and the ignored fields.
class Store {
 public:
  using Item = std::pair<const ObjectKey, Stored>;
  using Items = boost::container::small_vector<const Item*, 1>;

  Store(std::vector<JsonPath> index_by, std::vector<JsonPath> ignored);

  /// Returns the changes that are visible once the ignored fields are gone, in key order.
  std::vector<Change> apply(const ChangeSet& changes);

  /// Its object is undefined if there is none.
  [[nodiscard]] const Stored& get(const ObjectKey& key) const;
  /// Each once, in key order. The first search of each width builds the index for it.
  [[nodiscard]] Items find(const Prefix& prefix);
  /// Those of the widths that have been searched, in order. There are several of one width where a path with
  /// `*` finds several values, and none if `object` is undefined.
  [[nodiscard]] Prefixes prefixes_of(const Value& object) const;
  [[nodiscard]] std::size_t index_width() const { return index_by_.size(); }

 private:
  using Objects = std::map<ObjectKey, Stored>;
  using Index = boost::unordered_flat_map<std::string, Items>;

  [[nodiscard]] Prefixes prefixes_of(const Value& object, std::size_t width) const;
  void index(const Item& item, std::size_t width);
  void unindex(const Item& item, std::size_t width);
  Change replace(Objects::iterator item, Value object);

  std::vector<JsonPath> index_by_;
  std::vector<JsonPath> ignored_;
  Objects objects_;
  /// By width. That of width 0 stays empty, since `objects_` serves.
  std::map<std::size_t, Index> indexes_;
};

}  // namespace tactile::store

#pragma once

#include <span>

#include "render/few.hpp"
#include "render/tracking/sequence.hpp"

namespace tactile::render {

/// The rows that one table's template emits, grouped by key.
class Table {
 public:
  /// What one call of `emit` gave.
  struct Emission {
    /// A list.
    Value key;
    Value row;
    Origin subject;
    /// Its `order`, then its source, as sortable bytes.
    std::string rank;
  };

  /// A row that is in the table. It keeps its group alive.
  struct Row {
    CollectionPointer group;
    Collection::Entries::const_iterator entry;
  };

  Table(Tracker& tracker, FilterRunner& runner) : tracker_(tracker), runner_(runner) {}

  /// Replaces one fragment's `rows`, and leaves alone those that stay the same.
  void replace(Few<Row>& rows, std::span<Emission> emissions);
  CollectionPointer group(std::span<const Value> key);
  /// The groups that have rows and whose key starts with `prefix`.
  CollectionPointer listing(std::span<const Value> prefix);

 private:
  Row add(const CollectionPointer& group, std::string position, Emission& emission);
  void relist(const CollectionPointer& group, const Value& key);
  void list_in(Collection& listing, const CollectionPointer& group);

  Tracker& tracker_;
  FilterRunner& runner_;
  Registry groups_{.in_order{std::in_place}};
  Registry listings_;
};

}  // namespace tactile::render

#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "render/graph.hpp"

namespace tactile::render {

/// Calls `visit` for a fragment and for all those within it.
void for_each_fragment(Fragment& fragment, const std::function<void(Fragment&)>& visit);

/// Which objects had a part in a fragment's work: those that its loops visit and those that it looks up, and
/// for a table's row, those behind the fragment that emitted it. It runs nothing, and works out each
/// fragment once. Valid until the graph changes.
class Lineage {
 public:
  /// Each once, the nearest first.
  using Origins = std::vector<Origin>;

  /// With `only`, it tells of no other object, and so costs the same however many there are.
  explicit Lineage(Graph& graph, Origin only = kAuthor);

  void add(Origins& origins, Origin origin) const;
  /// Adds what is behind something that `fragment` made. `subject` is the object of the loop that it was
  /// running whole at the time, if any.
  void add_behind(Origins& origins, const Fragment& fragment, Origin subject);
  /// Adds the sources of all the outside text in `value`.
  void add_sources(Origins& origins, const Value& value) const;

 private:
  struct Row {
    const Collection::Entries::value_type* entry;
    const Fragment* maker;
  };
  struct Known {
    /// Of all that the fragment made.
    Origins shared;
    /// The entries of the sequences that it went through whole, by subject. Each had a part in just the
    /// output of its own turn.
    std::multimap<Origin, const Collection::Entries::value_type*> visited;
  };

  const Known& know(const Fragment& fragment);
  void add_lookups(Known& known, const Fragment& fragment);
  void add_entry(Origins& origins, const Collection::Entries::value_type& entry);
  [[nodiscard]] const Row* find_row(const Collection::Entries::value_type& entry);

  Origin only_;
  std::unordered_map<const Entry*, Row> rows_;
  /// For the copies that filters make: by subject and hash of the key. Filled on first use.
  std::multimap<std::pair<Origin, std::uint64_t>, const Row*> rows_by_key_;
  std::unordered_map<const Fragment*, Known> known_;
};

}  // namespace tactile::render

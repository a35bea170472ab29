#include "render/lineage.hpp"

#include <algorithm>

namespace tactile::render {
namespace {

using Placed = Collection::Entries::value_type;

const Placed* first_of(const Collection& collection) {
  const auto& entries = collection.entries();
  const auto found = std::ranges::find_if(entries, [](const Placed& at) { return at.second.visible(); });
  if (found != entries.end()) return &*found;
  // `get` finds an object that is set aside.
  return entries.empty() ? nullptr : &*entries.begin();
}

/// Null unless the entry is one of `groups()`.
const Collection* group_in(const Entry& entry) {
  const auto* group = entry.value.as<TrackedSequence>();
  return group == nullptr ? nullptr : group->collection().get();
}

const Placed& item_of(const Fragment& iteration) {
  return *iteration.parent->collection()->entries().find(iteration.position);
}

}  // namespace

void for_each_fragment(Fragment& fragment, const std::function<void(Fragment&)>& visit) {
  visit(fragment);
  for (const auto& loop : fragment.loops) {
    for (Fragment& child : loop->children) for_each_fragment(child, visit);
  }
}

Lineage::Lineage(Graph& graph, Origin only) : only_(only) {
  for (Root& root : graph.roots()) {
    if (!root.table) continue;
    for_each_fragment(root.top, [&](const Fragment& fragment) {
      for (const Table::Row& row : fragment.rows) rows_[&row.entry->second] = {&*row.entry, &fragment};
    });
  }
}

void Lineage::add(Origins& origins, Origin origin) const {
  origin &= ~kQuoted;
  if (origin == kAuthor || (only_ != kAuthor && origin != only_)) return;
  if (std::ranges::find(origins, origin) == origins.end()) origins.push_back(origin);
}

void Lineage::add_sources(Origins& origins, const Value& value) const {
  if (value.origin() != kAuthor) return add(origins, value.origin());
  for (const OutsideSpan& span : value.outside_spans()) add(origins, span.origin);
  for (const Value& child : value.children()) add_sources(origins, child);
}

void Lineage::add_behind(Origins& origins, const Fragment& fragment, Origin subject) {
  add(origins, subject);
  const Known& known = know(fragment);
  const auto [begin, end] = known.visited.equal_range(subject);
  // Of several rows about one object, nothing tells whose turn it was.
  if (subject != kAuthor && begin != end && std::next(begin) == end) add_entry(origins, *begin->second);
  for (const Origin origin : known.shared) add(origins, origin);
}

const Lineage::Known& Lineage::know(const Fragment& fragment) {
  const auto [at, is_new] = known_.try_emplace(&fragment);
  Known& known = at->second;
  if (!is_new) return known;
  // A group stands for its first row, which `add_entry` would wrongly pass on to a loop over the others.
  if (fragment.parent != nullptr && (group_in(item_of(fragment).second) == nullptr ||
                                     std::ranges::none_of(fragment.loops, [&](const auto& loop) {
                                       return loop->collection().get() == group_in(item_of(fragment).second);
                                     }))) {
    add_entry(known.shared, item_of(fragment));
  }
  add_lookups(known, fragment);
  if (fragment.parent != nullptr) {
    for (const Origin origin : know(fragment.parent->owner).shared) add(known.shared, origin);
  }
  return known;
}

void Lineage::add_lookups(Known& known, const Fragment& fragment) {
  std::vector<const Placed*> lookups;
  // Outside any loop, a lookup may be for any one line of a whole file.
  const bool is_iteration = fragment.parent != nullptr;
  for (const Dependency& read : fragment.reads) {
    const Placed* first = first_of(*read.on);
    if (first == nullptr || read.aspect == Aspect::length) continue;
    if (read.aspect == Aspect::everything && (!is_iteration || read.on->entries().size() > 1)) {
      for (const Placed& entry : read.on->entries()) known.visited.emplace(entry.second.subject, &entry);
    } else if (is_iteration && (read.aspect != Aspect::emptiness || group_in(first->second) == nullptr)) {
      lookups.push_back(first);
    }
  }
  for (const Placed* found : lookups) {
    if (!known.visited.contains(found->second.subject)) add_entry(known.shared, *found);
  }
}

void Lineage::add_entry(Origins& origins, const Placed& entry) {
  if (const Collection* group = group_in(entry.second)) {
    if (const Placed* first = first_of(*group)) add_entry(origins, *first);
    return;
  }
  add(origins, entry.second.subject);
  add_sources(origins, entry.second.value);
  add_sources(origins, entry.second.key);
  if (const Row* row = find_row(entry)) add_behind(origins, *row->maker, entry.second.subject);
}

const Lineage::Row* Lineage::find_row(const Placed& entry) {
  if (entry.second.key.is_undefined()) return nullptr;
  if (const auto own = rows_.find(&entry.second); own != rows_.end()) return &own->second;
  if (rows_by_key_.empty()) {
    for (const auto& [original, row] : rows_)
      rows_by_key_.emplace(std::pair(original->subject, original->key.hash()), &row);
  }
  // A filter keeps the end of a position.
  const auto [begin, end] = rows_by_key_.equal_range({entry.second.subject, entry.second.key.hash()});
  const auto found = std::find_if(
      begin, end, [&](const auto& row) { return entry.first.view().ends_with(row.second->entry->first); });
  return found == end ? nullptr : found->second;
}

}  // namespace tactile::render

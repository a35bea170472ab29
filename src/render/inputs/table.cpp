#include "render/inputs/table.hpp"

#include <boost/endian/buffers.hpp>
#include <map>

#include "jinja/values.hpp"
#include "render/tracking/tracker.hpp"

namespace tactile::render {
namespace {

/// Ends each row's position, to keep identical rows apart.
using Duplicate = boost::endian::big_uint32_buf_t;

template <typename Buffer>
void append(std::string& bytes, Buffer number) {
  bytes.append(reinterpret_cast<const char*>(number.data()), sizeof(number));
}

std::string encode(std::span<const Value> key) {
  std::string bytes;
  for (const Value& part : key) jinja::append_sortable(bytes, part);
  return bytes;
}

std::string_view without_duplicate(std::string_view position) {
  return position.substr(0, position.size() - sizeof(Duplicate));
}

}  // namespace

CollectionPointer Table::group(std::span<const Value> key) {
  const std::string name = encode(key) + '\0';
  if (CollectionPointer known = Collection::find(groups_, name)) return known;
  CollectionPointer made = new Collection(tracker_);
  made->enter(groups_, name);
  return made;
}

CollectionPointer Table::listing(std::span<const Value> prefix) {
  const std::string name = encode(prefix);
  if (CollectionPointer known = Collection::find(listings_, name)) return known;
  CollectionPointer made = new Collection(tracker_);
  made->enter(listings_, name);
  const auto& groups = *groups_.in_order;
  for (auto at = groups.lower_bound(name); at != groups.end() && (*at)->name().view().starts_with(name);
       ++at) {
    list_in(*made, *at);
  }
  return made;
}

void Table::list_in(Collection& listing, const CollectionPointer& group) {
  const SharedText position =
      listing.name().empty() ? group->name() : SharedText(group->name().view().substr(listing.name().size()));
  const Entry* first = group->first_visible();
  if (first == nullptr) return listing.erase(position);
  listing.put(position,
              {.value = Value::make<TrackedSequence>(group, runner_, first->key), .subject = first->subject});
}

void Table::relist(const CollectionPointer& group, const Value& key) {
  if (tracker_.influence != nullptr) tracker_.influence->depend_on(group);
  std::string prefix;
  for (std::size_t width = 0; !listings_.empty() && width <= key.items().size(); ++width) {
    if (width > 0) jinja::append_sortable(prefix, key.items()[width - 1]);
    if (const CollectionPointer known = Collection::find(listings_, prefix)) list_in(*known, group);
  }
}

Table::Row Table::add(const CollectionPointer& group, std::string position, Emission& emission) {
  const auto after = group->entries().upper_bound(position + std::string(sizeof(Duplicate), '\xff'));
  Duplicate duplicate(0);
  if (after != group->entries().begin() && std::prev(after)->first.view().starts_with(position)) {
    std::prev(after)->first.view().copy(reinterpret_cast<char*>(duplicate.data()), sizeof(Duplicate),
                                        position.size());
    duplicate = duplicate.value() + 1;
  }
  append(position, duplicate);
  const auto entry = group->put(position, {std::move(emission.row), emission.key, emission.subject});
  relist(group, emission.key);
  return {group, entry};
}

void Table::replace(Few<Row>& rows, std::span<Emission> emissions) {
  std::map<std::pair<const Collection*, std::string_view>, Row*> old_rows;
  for (Row& row : rows)
    old_rows.emplace(std::pair(row.group.get(), without_duplicate(row.entry->first)), &row);

  Few<Row> new_rows(emissions.size());
  Row* next = new_rows.begin();
  std::map<std::pair<const Collection*, Origin>, std::uint32_t> emitted;
  for (Emission& emission : emissions) {
    const CollectionPointer target = group(emission.key.items());
    // Within a run, rows keep their order. Between runs, their content settles a tie, never their history.
    std::string position = std::move(emission.rank);
    append(position, boost::endian::big_uint32_buf_t(emitted[{target.get(), emission.subject}]++));
    append(position, boost::endian::big_uint64_buf_t(emission.row.hash()));

    const auto old = old_rows.find({target.get(), position});
    const Entry* entry = old == old_rows.end() || !old->second->group ? nullptr : &old->second->entry->second;
    const bool stays = entry != nullptr && entry->subject == emission.subject &&
                       identical(entry->value, emission.row) && identical(entry->key, emission.key);
    *next++ = stays ? std::move(*old->second) : add(target, std::move(position), emission);
  }

  for (const Row& row : std::exchange(rows, std::move(new_rows))) {
    if (!row.group) continue;
    const Value key = row.entry->second.key;
    row.group->erase(row.entry->first);
    relist(row.group, key);
  }
}

}  // namespace tactile::render

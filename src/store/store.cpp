#include "store/store.hpp"

#include <algorithm>

#include "core/json.hpp"

namespace tactile::store {
namespace {

auto place_in(Store::Items& items, const Store::Item& item) {
  // A listing comes in order.
  if (items.empty() || items.back()->first < item.first) return items.end();
  return std::ranges::lower_bound(items, item.first, {}, &Store::Item::first);
}

}  // namespace

void Prefix::extend(const Value& value) {
  if (!value.is_string() && !value.is_undefined() && !value.is_null()) {
    // 80.0 equals 80, so it must find the same objects.
    return extend(value.is_real() ? fmt::format("{}", value.as_real()) : to_json(value));
  }
  const std::string_view text = value.as_string();
  std::size_t size = text.size();
  for (; size >= 0x80; size >>= 7) bytes += static_cast<char>(size | 0x80);
  (bytes += static_cast<char>(size)) += text;
  ++width;
}

Store::Store(std::vector<JsonPath> index_by, std::vector<JsonPath> ignored)
    : index_by_(std::move(index_by)), ignored_(std::move(ignored)) {
  ignored_.push_back(*JsonPath::parse("metadata.resourceVersion"));
}

std::vector<Change> Store::apply(const ChangeSet& changes) {
  std::vector<Change> visible;
  for (auto item = objects_.begin(); changes.complete && item != objects_.end();) {
    if (const auto old = item++; !changes.objects.contains(old->first)) visible.push_back(replace(old, {}));
  }
  const bool any_gone = !visible.empty();
  if (objects_.empty()) visible.reserve(changes.objects.size());
  for (const auto& [key, object] : changes.objects) {
    Value after = object;
    for (const JsonPath& path : ignored_) after = path.erase(after);
    const auto item = object.is_undefined() ? objects_.find(key) : objects_.try_emplace(objects_.end(), key);
    // Not ==: templates can see the order of keys, and the output must not depend on history.
    if (item != objects_.end() && !identical(item->second.object, after))
      visible.push_back(replace(item, std::move(after)));
  }
  if (any_gone) std::ranges::sort(visible, {}, &Change::key);
  return visible;
}

Change Store::replace(Objects::iterator item, Value object) {
  for (const auto& [width, unused] : indexes_) unindex(*item, width);
  Change change{item->first, {std::exchange(item->second.object, std::move(object)), item->second.origin}};
  for (const auto& [width, unused] : indexes_) index(*item, width);
  if (item->second.object.is_undefined()) {
    objects_.erase(item);
  } else {
    change.after = &item->second;
  }
  return change;
}

void Store::index(const Item& item, std::size_t width) {
  if (width == 0) return;
  for (Prefix& prefix : prefixes_of(item.second.object, width)) {
    Items& items = indexes_[width][std::move(prefix.bytes)];
    items.insert(place_in(items, item), &item);
  }
}

void Store::unindex(const Item& item, std::size_t width) {
  if (width == 0) return;
  for (const Prefix& prefix : prefixes_of(item.second.object, width)) {
    const auto entry = indexes_[width].find(prefix.bytes);
    entry->second.erase(place_in(entry->second, item));
    if (entry->second.empty()) indexes_[width].erase(entry);
  }
}

const Stored& Store::get(const ObjectKey& key) const {
  static const Stored kMissing;
  const auto found = objects_.find(key);
  return found == objects_.end() ? kMissing : found->second;
}

Store::Items Store::find(const Prefix& prefix) {
  Items items;
  if (prefix.width > index_width()) return items;
  const auto [known, is_new] = indexes_.try_emplace(prefix.width);
  if (prefix.width == 0) {
    for (const Item& item : objects_) items.push_back(&item);
    return items;
  }
  if (is_new) {
    if (prefix.width == index_width()) known->second.reserve(objects_.size());
    for (const Item& item : objects_) index(item, prefix.width);
  }
  const auto found = known->second.find(prefix.bytes);
  return found == known->second.end() ? items : found->second;
}

Prefixes Store::prefixes_of(const Value& object) const {
  Prefixes all;
  for (const auto& [width, unused] : indexes_)
    std::ranges::move(prefixes_of(object, width), std::back_inserter(all));
  std::ranges::sort(all);
  return all;
}

Prefixes Store::prefixes_of(const Value& object, std::size_t width) const {
  Prefixes prefixes(object.is_undefined() ? 0 : 1);
  for (const JsonPath& path : std::span(index_by_).first(width)) {
    if (const Value* only = path.follow_plain(object)) {
      for (Prefix& prefix : prefixes) prefix.extend(*only);
      continue;
    }
    std::vector<Value> values = path.select(object);
    if (values.empty()) values.emplace_back();
    const std::size_t shorter = prefixes.size();
    for (std::size_t i = 0; i < shorter; ++i) {
      for (const Value& further : std::span(values).subspan(1))
        prefixes.emplace_back(Prefix(prefixes[i])).extend(further);
      prefixes[i].extend(values[0]);
    }
    if (values.size() == 1) continue;
    std::ranges::sort(prefixes);
    prefixes.erase(std::unique(prefixes.begin(), prefixes.end()), prefixes.end());
  }
  return prefixes;
}

}  // namespace tactile::store

#include "store/store.hpp"

#include <algorithm>

#include "core/json.hpp"

namespace tactile::store {

std::string index_text(const Value& value) {
  if (value.is_string() || value.is_undefined() || value.is_null()) return std::string(value.as_string());
  // 80.0 equals 80, so it must find the same objects.
  return value.is_real() ? fmt::format("{}", value.as_real()) : to_json(value);
}

Store::Store(std::vector<JsonPath> index_by, std::vector<JsonPath> ignored)
    : index_by_(std::move(index_by)), ignored_(std::move(ignored)) {
  ignored_.push_back(*JsonPath::parse("metadata.resourceVersion"));
}

std::vector<Change> Store::apply(const ChangeSet& changes) {
  std::vector<Change> visible;
  for (const auto& [key, object] : changes.objects) {
    Value after = object;
    for (const JsonPath& path : ignored_) after = path.erase(after);
    // Not ==: templates can see the order of keys, and the output must not depend on history.
    if (const Value& before = get(key); !identical(before, after)) {
      visible.push_back({key, before, std::move(after)});
    }
  }
  if (changes.complete) {
    for (const auto& [key, object] : objects_) {
      if (!changes.objects.contains(key)) visible.push_back({key, object, {}});
    }
    std::ranges::sort(visible, {}, &Change::key);
  }
  for (const Change& change : visible) commit(change);
  return visible;
}

void Store::commit(const Change& change) {
  for (IndexKey& old : index_keys(change.before)) index_.erase({std::move(old), change.key});
  for (IndexKey& added : index_keys(change.after)) index_.emplace(std::move(added), change.key);
  if (change.after.is_undefined()) {
    objects_.erase(change.key);
  } else {
    objects_.insert_or_assign(change.key, change.after);
  }
}

const Value& Store::get(const ObjectKey& key) const {
  static const Value kMissing;
  const auto found = objects_.find(key);
  return found == objects_.end() ? kMissing : found->second;
}

std::vector<ObjectKey> Store::find(std::span<const std::string> prefix) const {
  std::vector<ObjectKey> keys;
  if (prefix.size() > index_width()) return keys;
  for (auto at = index_.lower_bound({{prefix.begin(), prefix.end()}, {}});
       at != index_.end() && std::equal(prefix.begin(), prefix.end(), at->first.begin()); ++at) {
    keys.push_back(at->second);
  }
  if (!std::ranges::is_sorted(keys)) std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  return keys;
}

std::vector<IndexKey> Store::index_keys(const Value& object) const {
  if (object.is_undefined()) return {};
  std::vector<IndexKey> keys(1);
  for (const JsonPath& path : index_by_) {
    std::set<std::string> texts;
    for (const Value& value : path.select(object)) texts.insert(index_text(value));
    if (texts.empty()) texts.emplace();
    std::vector<IndexKey> longer;
    for (const IndexKey& key : keys) {
      for (const std::string& text : texts) longer.emplace_back(key).push_back(text);
    }
    keys = std::move(longer);
  }
  return keys;
}

}  // namespace tactile::store

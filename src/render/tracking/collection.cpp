#include "render/tracking/collection.hpp"

#include <algorithm>
#include <vector>

#include "render/tracking/tracker.hpp"

namespace tactile::render {
namespace {

bool same(const Entry& a, const Entry& b) {
  return a.subject == b.subject && a.aside == b.aside && a.failed == b.failed && identical(a.value, b.value);
}

int shown(const Entry* entry) { return entry != nullptr && entry->visible() ? 1 : 0; }
int failing(const Entry* entry) { return shown(entry) == 1 && entry->failed ? 1 : 0; }

}  // namespace

Collection::~Collection() { leave_registry(); }

void Collection::leave_registry() {
  Registry* registry = std::exchange(registry_, nullptr);
  if (registry == nullptr) return;
  registry->by_name.erase(name_);
  if (registry->in_order) registry->in_order->erase(name_);
}

CollectionPointer Collection::find(const Registry& registry, std::string_view name) {
  const auto found = registry.by_name.find(name);
  return found == registry.by_name.end() ? nullptr : found->second->shared_from_this();
}

void Collection::enter(Registry& registry, std::string name) {
  registry_ = &registry;
  name_ = std::move(name);
  registry.by_name.emplace(name_, this);
  if (registry.in_order) registry.in_order->emplace_hint(registry.in_order->end(), name_, this);
}

Registry& Collection::derived() {
  if (!derived_) derived_ = std::make_unique<Registry>();
  return *derived_;
}

Collection::Entries::const_iterator Collection::put(std::string position, Entry entry) {
  const std::size_t size = entries_.size();
  const auto at = entries_.try_emplace(entries_.end(), std::move(position));
  const bool added = entries_.size() > size;
  if (!added && same(at->second, entry)) return at;
  std::swap(at->second, entry);
  announce(at->first, added ? nullptr : &entry, &at->second);
  return at;
}

void Collection::erase(std::string_view position) {
  const auto at = entries_.find(position);
  if (at == entries_.end()) return;
  const auto removed = entries_.extract(at);
  announce(removed.key(), &removed.mapped(), nullptr);
}

const Entry* Collection::first_visible() const {
  const auto found = std::ranges::find_if(entries_, [](const auto& entry) { return entry.second.visible(); });
  return found == entries_.end() ? nullptr : &found->second;
}

const Value& Collection::list() {
  if (cached_list_.is_undefined()) {
    std::vector<Value> values;
    values.reserve(visible_);
    for (const auto& [position, entry] : entries_) {
      if (entry.visible()) values.push_back(entry.value);
    }
    cached_list_ = Value::list(values);
  }
  return cached_list_;
}

void Collection::announce(const std::string& position, const Entry* before, const Entry* after) {
  const bool was_empty = visible_ == 0;
  visible_ += shown(after) - shown(before);
  failures_ += failing(after) - failing(before);
  cached_list_ = {};
  tracker_.written(*this);

  const auto leads = [&] {
    return std::none_of(entries_.begin(), entries_.lower_bound(position),
                        [](const auto& entry) { return entry.second.visible(); });
  };
  const auto notify_if = [&](Aspect aspect, const auto& changed) {
    Linked<Dependency>& readers = readers_[static_cast<std::size_t>(aspect)];
    if (readers.empty() || !(failing(before) + failing(after) > 0 || changed())) return;
    for (const Dependency& dependency : readers) dependency.reader->invalidate();
  };
  notify_if(Aspect::everything, [] { return true; });
  notify_if(Aspect::length, [&] { return shown(after) != shown(before); });
  notify_if(Aspect::emptiness, [&] { return was_empty != (visible_ == 0); });
  notify_if(Aspect::first, leads);
  for (Listener& listener : listeners_) listener.on_change(position, before, after);
}

}  // namespace tactile::render

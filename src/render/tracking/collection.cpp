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

static_assert(sizeof(Collection) <= 128);

Collection::~Collection() { leave_registry(); }

void Collection::leave_registry() {
  Registry* registry = std::exchange(registry_, nullptr);
  if (registry == nullptr) return;
  registry->by_name.erase(this);
  if (registry->in_order) registry->in_order->erase(this);
}

CollectionPointer Collection::find(const Registry& registry, std::string_view name) {
  const auto found = registry.by_name.find(name);
  return found == registry.by_name.end() ? nullptr : *found;
}

void Collection::enter(Registry& registry, SharedText name) {
  registry_ = &registry;
  name_ = std::move(name);
  registry.by_name.insert(this);
  if (registry.in_order) registry.in_order->emplace_hint(registry.in_order->end(), this);
}

Collection::Rarities& Collection::rarities() {
  if (!rarities_) rarities_ = std::make_unique<Rarities>();
  return *rarities_;
}

Collection::Entries::const_iterator Collection::put(SharedText position, Entry entry) {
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
  Value& cached = rarities().cached_list;
  if (cached.is_undefined()) {
    std::vector<Value> values;
    values.reserve(visible_);
    for (const auto& [position, entry] : entries_) {
      if (entry.visible()) values.push_back(entry.value);
    }
    cached = Value::list(values);
  }
  return cached;
}

void Collection::announce(const SharedText& position, const Entry* before, const Entry* after) {
  const bool was_empty = visible_ == 0;
  visible_ += shown(after) - shown(before);
  if (failing(after) != failing(before)) rarities().failures += failing(after) - failing(before);
  if (rarities_) rarities_->cached_list = {};
  tracker_.written(*this);

  const auto leads = [&] {
    return std::none_of(entries_.begin(), entries_.lower_bound(position),
                        [](const auto& entry) { return entry.second.visible(); });
  };
  const auto notify_if = [&](Aspect aspect, const auto& changed) {
    const Roster<Dependency>& readers = readers_[static_cast<std::size_t>(aspect)];
    if (readers.empty() || !(failing(before) + failing(after) > 0 || changed())) return;
    readers.for_each([](const Dependency& dependency) { dependency.reader->invalidate(); });
  };
  notify_if(Aspect::everything, [] { return true; });
  notify_if(Aspect::length, [&] { return shown(after) != shown(before); });
  notify_if(Aspect::emptiness, [&] { return was_empty != (visible_ == 0); });
  notify_if(Aspect::first, leads);
  listeners_.for_each([&](Listener& listener) { listener.on_change(position, before, after); });
}

}  // namespace tactile::render

#include "render/output/ledger.hpp"

#include <algorithm>

#include "core/json.hpp"

namespace tactile::render {
namespace {

/// Mappings merge and lists join. Of two scalars, the first stays.
Value combine(const Value& first, const Value& second) {
  if (first.is_list() && second.is_list()) {
    std::vector<Value> items(first.items().begin(), first.items().end());
    items.insert(items.end(), second.items().begin(), second.items().end());
    return Value::list(items);
  }
  Value merged = first.is_undefined() ? second : first;
  for (std::size_t i = 0; first.is_map() && i < second.keys().size(); ++i) {
    merged = merged.with(second.keys()[i], combine(first[second.keys()[i].as_string()], second.values()[i]));
  }
  return merged;
}

}  // namespace

void Ledger::add(const Effect& effect) { count(effect, 1); }

void Ledger::remove(const Effect& effect) { count(effect, -1); }

void Ledger::count(const Effect& effect, int change) {
  if (effect.kind == Effect::Kind::file) {
    const std::string path(effect.path.as_string());
    auto& makers = files_[path].makers;
    tracker_.changed(&makers);
    if (tracker_.influence != nullptr && makers.size() > 1) tracker_.influence->on_change.insert(&makers);
    const auto same = makers.try_emplace(std::string(effect.content.as_string())).first;
    if (change > 0) {
      same->second.insert(&effect);
    } else if (same->second.erase(&effect); same->second.empty()) {
      makers.erase(same);
    }
    if (makers.size() > 1) contested_files_.insert(path);
    changed_files_.insert(path);
    return;
  }
  Target& target = targets_[effect.object];
  changed_targets_.insert(effect.object);
  if (effect.kind == Effect::Kind::status) {
    const auto entry = target.statuses.try_emplace(to_json(effect.content), effect.content, 0).first;
    if ((entry->second.second += change) == 0) target.statuses.erase(entry);
  } else {
    const auto entry = target.warnings.try_emplace(std::string(effect.content.as_string())).first;
    if ((entry->second += change) == 0) target.warnings.erase(entry);
  }
}

const Effect* Ledger::oldest(const std::set<const Effect*>& makers) const {
  return *std::ranges::min_element(
      makers, [&](const Effect* a, const Effect* b) { return inputs_.older(a->object, b->object); });
}

const Effect* Ledger::maker(std::string_view path) const {
  const auto file = files_.find(path);
  return file == files_.end() || file->second.makers.empty() ? nullptr
                                                             : oldest(file->second.makers.begin()->second);
}

std::pair<const Effect*, const Effect*> Ledger::clash() {
  std::erase_if(contested_files_, [&](const std::string& path) { return files_.at(path).makers.size() < 2; });
  if (contested_files_.empty()) return {};
  const auto& makers = files_.at(*contested_files_.begin()).makers;
  const Effect* first = oldest(makers.begin()->second);
  const Effect* second = oldest(std::next(makers.begin())->second);
  return inputs_.older(first->object, second->object) ? std::pair(second, first) : std::pair(first, second);
}

FileDelta Ledger::take_files() {
  FileDelta delta;
  for (const std::string& path : std::exchange(changed_files_, {})) {
    MadeFile& file = files_.at(path);
    if (file.makers.empty()) {
      if (!file.reported.is_undefined()) delta[path] = {.reset = true, .exists = false};
      files_.erase(path);
    } else if (const Value& content = (*file.makers.begin()->second.begin())->content;
               content != file.reported) {
      delta[path].chunks.emplace("", content.as_string());
      file.reported = content;
    }
  }
  return delta;
}

EffectChanges Ledger::take_effects() {
  changed_targets_.merge(inputs_.take_news());
  EffectChanges changes;
  for (const Origin origin : std::exchange(changed_targets_, {})) {
    Target& target = targets_[origin];
    Effects now{.object = inputs_.object(origin), .rejection = inputs_.rejection(origin)};
    for (const auto& [json, status] : target.statuses) now.status = combine(now.status, status.first);
    for (const auto& [warning, count] : target.warnings) now.warnings.insert(warning);

    const Effects& old = target.reported;
    const bool replaced = !now.empty() && now.object["metadata"]["uid"] != old.object["metadata"]["uid"];
    const bool differs =
        now.status != old.status || now.warnings != old.warnings || now.rejection != old.rejection;
    if (const Source* source = inputs_.source(origin); source != nullptr && (replaced || differs)) {
      changes[source->ref()] = now;
    }
    if (now.empty()) {
      targets_.erase(origin);
    } else {
      target.reported = std::move(now);
    }
  }
  return changes;
}

}  // namespace tactile::render

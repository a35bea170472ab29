#include "render/output/ledger.hpp"

#include <algorithm>
#include <cctype>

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

/// With the keys in order, so that the same object has the same text whichever call came first.
Value sorted(const Value& value) {
  if (value.is_list()) {
    std::vector<Value> items;
    for (const Value& item : value.items()) items.push_back(sorted(item));
    return Value::list(items);
  }
  if (!value.is_map()) return value;
  std::vector<std::pair<Value, Value>> members;
  for (const Value& key : value.keys()) members.emplace_back(key, sorted(value.values()[members.size()]));
  std::ranges::sort(members, {}, [](const auto& member) { return member.first.as_string(); });
  return Value::map(members);
}

void count_value(std::map<std::string, std::pair<Value, int>>& counts, const Value& value, int change) {
  const auto entry = counts.try_emplace(to_json(value), value, 0).first;
  entry->second.second += change;
  if (entry->second.second == 0) counts.erase(entry);
}

/// These go into the URL of a request.
bool is_segment(std::string_view text, std::string_view punctuation) {
  return !text.empty() && !text.starts_with('.') && std::ranges::all_of(text, [&](unsigned char c) {
    return std::isalnum(c) != 0 || punctuation.find(static_cast<char>(c)) != std::string_view::npos;
  });
}

}  // namespace

Result<ObjectRef> applied_ref(const Value& manifest) {
  const std::string_view api_version = manifest["apiVersion"].as_string();
  const std::size_t slash = api_version.find('/');
  const std::string_view group = slash == std::string_view::npos ? "" : api_version.substr(0, slash);
  if (!is_segment(api_version.substr(slash + 1), "") ||
      (slash != std::string_view::npos && !is_segment(group, ".-"))) {
    return fail("the object needs an apiVersion such as 'v1' or 'apps/v1'");
  }
  const std::string_view kind = manifest["kind"].as_string();
  if (!is_segment(kind, "-")) return fail("the object needs a kind such as 'Service'");
  store::ObjectKey key = store::ObjectKey::of(manifest);
  if (!is_segment(key.name, ".-_:"))
    return fail("the object needs a metadata.name of letters, digits and . - _ :");
  if (!key.ns.empty() && !is_segment(key.ns, "-"))
    return fail("the object's metadata.namespace is no namespace's name");
  for (const std::string_view field : {"uid", "resourceVersion", "managedFields"}) {
    if (!manifest["metadata"][field].is_undefined())
      return fail("only the API server sets metadata.{}", field);
  }
  return ObjectRef::applied(fmt::format("{}{}{}", kind, group.empty() ? "" : ".", group), std::move(key));
}

void Ledger::add(const Effect& effect) { count(effect, 1); }

void Ledger::remove(const Effect& effect) { count(effect, -1); }

void Ledger::count_maker(const Effect& effect, int change) {
  const bool is_file = effect.kind == Effect::Kind::file;
  const std::string path(effect.path.as_string());
  auto& makers = made_[path].makers;
  tracker_.changed(&makers);
  if (tracker_.influence != nullptr && makers.size() > 1) tracker_.influence->on_change.insert(&makers);
  const auto same =
      makers.try_emplace(is_file ? std::string(effect.content.as_string()) : to_json(sorted(effect.content)))
          .first;
  if (change > 0) {
    same->second.insert(&effect);
  } else if (same->second.erase(&effect); same->second.empty()) {
    makers.erase(same);
  }
  if (makers.size() > 1) contested_.insert(path);
  (is_file ? changed_files_ : changed_objects_).insert(path);
}

void Ledger::count(const Effect& effect, int change) {
  if (effect.kind == Effect::Kind::file || effect.kind == Effect::Kind::applied)
    return count_maker(effect, change);
  Target& target = targets_[effect.object];
  changed_targets_.insert(effect.object);
  if (effect.kind == Effect::Kind::status) {
    count_value(target.statuses, effect.content, change);
    if (effect.path.is_map()) count_value(target.own_items, effect.path, change);
  } else {
    const auto entry = target.warnings.try_emplace(std::string(effect.content.as_string())).first;
    entry->second += change;
    if (entry->second == 0) target.warnings.erase(entry);
  }
}

const Effect* Ledger::oldest(const std::set<const Effect*>& makers) const {
  return *std::ranges::min_element(
      makers, [&](const Effect* a, const Effect* b) { return inputs_.older(a->object, b->object); });
}

const Effect* Ledger::maker(std::string_view path) const {
  const auto file = made_.find(path);
  return file == made_.end() || file->second.makers.empty() ? nullptr
                                                            : oldest(file->second.makers.begin()->second);
}

std::pair<const Effect*, const Effect*> Ledger::clash() {
  std::erase_if(contested_, [&](const std::string& path) { return made_.at(path).makers.size() < 2; });
  if (contested_.empty()) return {};
  const auto& makers = made_.at(*contested_.begin()).makers;
  const Effect* first = oldest(makers.begin()->second);
  const Effect* second = oldest(std::next(makers.begin())->second);
  return inputs_.older(first->object, second->object) ? std::pair(second, first) : std::pair(first, second);
}

FileDelta Ledger::take_files() {
  FileDelta delta;
  for (const std::string& path : std::exchange(changed_files_, {})) {
    Made& file = made_.at(path);
    if (file.makers.empty()) {
      if (!file.reported.is_undefined()) delta[path] = {.reset = true, .exists = false};
      made_.erase(path);
    } else if (const Value& content = (*file.makers.begin()->second.begin())->content;
               content != file.reported) {
      delta[path].chunks.emplace("", content.as_string());
      file.reported = content;
    }
  }
  return delta;
}

Effects Ledger::reported(Origin object) const {
  const auto target = targets_.find(object);
  return target == targets_.end() ? Effects() : target->second.reported;
}

EffectChanges Ledger::take_effects() {
  changed_targets_.merge(inputs_.take_news());
  EffectChanges changes;
  for (const std::string& name : std::exchange(changed_objects_, {})) {
    Made& made = made_.at(name);
    const Value now = made.makers.empty() ? Value() : sorted((*made.makers.begin()->second.begin())->content);
    if (now != made.reported) changes[*applied_ref(now.is_undefined() ? made.reported : now)].applied = now;
    made.reported = now;
    if (now.is_undefined()) made_.erase(name);
  }
  for (const Origin origin : std::exchange(changed_targets_, {})) {
    Target& target = targets_[origin];
    Effects now{.object = inputs_.object(origin), .rejection = inputs_.rejection(origin)};
    for (const auto& [json, status] : target.statuses) now.status = combine(now.status, status.first);
    if (!target.own_items.empty()) now.own_items = target.own_items.begin()->second.first;
    for (const auto& [warning, count] : target.warnings) now.warnings.insert(warning);

    const Effects& old = target.reported;
    const bool replaced = !now.empty() && now.object["metadata"]["uid"] != old.object["metadata"]["uid"];
    const bool differs = now.status != old.status || now.own_items != old.own_items ||
                         now.warnings != old.warnings || now.rejection != old.rejection;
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

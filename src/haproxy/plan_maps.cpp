#include "haproxy/draft.hpp"

namespace tactile::haproxy {
namespace {

using Kind = Subject::Kind;
using Step = Draft::Step;

struct Change {
  const std::string* key;
  const ListIndex::Entry* before;
  ListIndex::Entry after;
};

/// Plans one map or pattern file.
class MapPlanner {
 public:
  MapPlanner(Draft& draft, const std::string& path, const ListIndex& list, bool routes)
      : draft_(draft), path_(path), argument_(escape_argument(path)), list_(list), routes_(routes) {
    bool moved = false;
    for (const auto& [key, before] : list.before()) {
      ListIndex::Entry after = list.entry(key);
      if (before.copies > 1 && draft.noted({Kind::copies, path, key}) == nullptr) {
        draft.note({Kind::copies, path, key}, Note{.numbers = {before.copies}});
      }
      moved |= after.copies > 0 && (before.copies == 0 || before.follows != after.follows);
      if ((before.copies > 0) != (after.copies > 0) || before.value != after.value) {
        changes_.push_back({&key, &before, std::move(after)});
      }
    }
    replaces_ = moved && list.kind() == ListIndex::Kind::ordered_map;
    std::ranges::sort(changes_, {}, [](const Change& change) {
      return std::pair(-std::ssize(*change.key), std::string_view(*change.key));
    });
  }

  /// The longest key first, so that a shorter one never takes requests that are meant for it.
  void add_and_set() {
    for (const Change& change : changes_) {
      if (change.after.copies == 0) continue;
      if ((draft_.model.uses().of(path_) & use::kUnchecked) != 0) draft_.require_check();
      put(change);
    }
  }

  /// The shortest key first, for the same reason.
  void remove() {
    for (auto change = changes_.rbegin(); change != changes_.rend(); ++change) {
      if (change->after.copies > 0) continue;
      if (!routes_ || !replaces_) check_key(*change->key);
      if (!routes_) {
        draft_.note(leftover(*change->key), Note{change->before->value});
      } else if (!replaces_) {
        delete_route(*change->key);
      }
    }
    if (replaces_) replace();
  }

 private:
  [[nodiscard]] Subject leftover(const std::string& key) const {
    return {list_.kind() == ListIndex::Kind::patterns ? Kind::pattern : Kind::entry, path_, key};
  }

  /// `set` and `del` would read it as an entry's address.
  void check_key(const std::string& key) {
    if (key.starts_with('#')) draft_.reload("{} has a key that starts with '#'", path_);
  }

  void put(const Change& change) {
    const std::string& key = *change.key;
    const std::string& value = change.after.value;
    if (routes_ && !draft_.version.has_runtime_backends()) check_targets(value);
    const Note* kept = draft_.noted(leftover(key));
    const bool loaded = kept != nullptr || change.before->copies > 0;
    const bool same = kept != nullptr && kept->text == value;
    if (kept != nullptr) draft_.note(leftover(key), std::nullopt);
    if (replaces_ || same) return;

    const Step step = routes_ ? (loaded ? Step::set_routes : Step::add_routes) : Step::side_maps;
    if (list_.kind() == ListIndex::Kind::patterns) {
      draft_.add(step, {fmt::format("add acl {} {}", argument_, escape_argument(key))});
    } else if (value.empty() && loaded) {
      draft_.reload("a value in {} became empty", path_);
    } else if (value.empty()) {
      draft_.add(step, {"add map " + argument_}, key + " \n");
    } else {
      if (loaded) check_key(key);
      draft_.add(step, {fmt::format("{} map {} {} {}", loaded ? "set" : "add", argument_,
                                    escape_argument(key), escape_argument(value))});
    }
  }

  /// A removed backend that stayed behind must remain out of reach.
  void check_targets(std::string_view value) {
    for (const std::string_view token : tokens(value)) {
      if (draft_.noted({Kind::backend, std::string(token)}) != nullptr) {
        draft_.reload("{} names backend '{}', which was removed", path_, token);
      }
    }
  }

  void delete_route(const std::string& key) {
    const Subject subject{Kind::copies, path_, key};
    const Note* copies = draft_.noted(subject);
    for (Command& command : removal(leftover(key), copies))
      draft_.add(Step::delete_routes, std::move(command));
    if (copies != nullptr) draft_.note(subject, std::nullopt);
  }

  /// An added entry goes last, so any other order takes a new version of the whole map.
  void replace() {
    const auto versioned = [&](std::string_view verb) {
      return Command{fmt::format("{} map {} {}", verb, Command::kVersion, argument_), "", path_};
    };
    const std::size_t room = draft_.payload_room(versioned("add").text);
    std::string payload;
    const auto fill = [&](const std::string& key, const std::string& value) {
      const std::string line = key + ' ' + value + '\n';
      if (!payload.empty() && payload.size() + line.size() > room) {
        draft_.add(Step::fill, versioned("add"), std::exchange(payload, {}));
      }
      payload += line;
    };
    for (const std::string& key : list_.keys_in_order()) fill(key, list_.entry(key).value);
    // What was deleted from a side map stays for its grace period.
    for (auto kept = draft_.running.lower_bound(leftover(""));
         kept != draft_.running.end() && kept->first == leftover(kept->first.name); ++kept) {
      if (draft_.noted(kept->first) != nullptr) fill(kept->first.name, kept->second.text);
    }
    for (const Change& change : changes_) {
      if (!routes_ && change.after.copies == 0) fill(*change.key, change.before->value);
    }
    draft_.add(Step::side_maps, {"prepare map " + argument_, "New version created: ", path_});
    draft_.add(Step::fill, versioned("add"), payload);
    draft_.add(routes_ ? Step::set_routes : Step::commit_side_maps, versioned("commit"));
  }

  Draft& draft_;
  const std::string& path_;
  std::string argument_;
  const ListIndex& list_;
  /// Whether it is one of the routing maps.
  bool routes_;
  bool replaces_ = false;
  /// The longest key first.
  std::vector<Change> changes_;
};

}  // namespace

void plan_maps(Draft& draft) {
  const Model& model = draft.model;
  const std::vector<std::string>& tiers = model.config().routing().maps;
  std::multimap<std::ptrdiff_t, MapPlanner> planners;
  for (const auto& [path, edit] : model.undo()) {
    const auto list = model.lists().find(path);
    if (list == model.lists().end()) continue;
    const ListIndex::Kind kind = list->second.kind();
    if (kind == ListIndex::Kind::none || kind == ListIndex::Kind::crt_list) continue;
    const auto tier = std::ranges::find(tiers, path);
    planners.emplace(tier - tiers.begin(), MapPlanner(draft, path, list->second, tier != tiers.end()));
  }
  // A later tier is consulted only on a miss in an earlier one, so it gains last and loses first.
  for (auto& [tier, planner] : planners) planner.add_and_set();
  for (auto planner = planners.rbegin(); planner != planners.rend(); ++planner) planner->second.remove();
}

}  // namespace tactile::haproxy

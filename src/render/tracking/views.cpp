#include "render/tracking/views.hpp"

#include <set>

#include "jinja/builtins/builtins.hpp"
#include "jinja/values.hpp"

namespace tactile::render {
namespace {

/// A collection that is registered with, and keeps alive, the one that it is made from.
class Derived : public Collection {
 public:
  explicit Derived(CollectionPointer source) : Collection(source->tracker()), source_(std::move(source)) {}
  ~Derived() override { leave_registry(); }

 protected:
  [[nodiscard]] Collection& source() const { return *source_; }

 private:
  CollectionPointer source_;
};

/// Applies a filter to each item by itself.
class Filtered final : public Derived, public Listener {
 public:
  Filtered(CollectionPointer source, jinja::Refinement refinement, FilterRunner& runner)
      : Derived(std::move(source)), refinement_(std::move(refinement)), runner_(runner) {}

  [[nodiscard]] bool fallible() const override { return true; }
  [[nodiscard]] const jinja::Arguments& arguments() const { return refinement_.arguments; }

  void on_change(const SharedText& position, const Entry* before, const Entry* after) override {
    const auto old = before == nullptr ? std::nullopt : transform(position, *before);
    auto now = after == nullptr ? std::nullopt : transform(position, *after);
    const bool moved = old && (!now || now->first != old->first);
    if (now) put(std::move(now->first), std::move(now->second));
    if (moved) erase(old->first);
  }

 private:
  std::optional<std::pair<SharedText, Entry>> transform(const SharedText& position, Entry entry) {
    const jinja::Filter& filter = *refinement_.filter;
    const bool sorts = filter.tracking == jinja::Filter::Tracking::sort;
    std::string sort_key;
    bool kept = true;
    try {
      if (!entry.failed) {
        runner_.run_filter(refinement_.site, [&](jinja::Machine& machine) {
          if (sorts) {
            sort_key = jinja::sort_key(machine, entry.value, refinement_.arguments);
            return;
          }
          const Value result = filter.apply(machine, Value::list({entry.value}), refinement_.arguments);
          kept = !result.items().empty();
          // A copy, since the fragments that share the entry must not edit it.
          if (kept)
            entry.value = result.items()[0].as_object() == nullptr ? jinja::freeze(result.items()[0])
                                                                   : result.items()[0];
        });
      }
    } catch (const jinja::Failure& failure) {
      entry.value = fmt::format("{}: {}", filter.name, failure.message);
      entry.failed = true;
    }
    if (!kept) return std::nullopt;
    if (sorts && entry.failed) sort_key = '\0';
    return std::pair(sorts ? SharedText(sort_key.append(position.view())) : position, std::move(entry));
  }

  jinja::Refinement refinement_;
  FilterRunner& runner_;
};

/// Indexes the source by one attribute, so that a join written with `selectattr(..., "eq", ...)`
/// costs what a lookup does. It has no entries itself; its parts are derived from it.
class Partition final : public Derived, public Listener {
 public:
  Partition(CollectionPointer source, Value path, jinja::Site site, FilterRunner& runner)
      : Derived(std::move(source)), path_(std::move(path)), site_(site), runner_(runner) {}

  CollectionPointer part(const Value& wanted) {
    std::string key;
    jinja::append_sortable(key, wanted);
    if (CollectionPointer known = find(derived(), key)) return known;
    CollectionPointer made = new Derived(this);
    for (auto at = index_.lower_bound({key, ""}); at != index_.end() && at->first == key; ++at) {
      made->put(at->second, source().entries().at(at->second));
    }
    made->enter(derived(), key);
    return made;
  }

  void on_change(const SharedText& position, const Entry* before, const Entry* after) override {
    const std::string old_key = key_of(before);
    const std::string new_key = key_of(after);
    if (!old_key.empty() && old_key != new_key) {
      index_.erase({old_key, position});
      if (const CollectionPointer part = find(derived(), old_key)) part->erase(position);
    }
    if (new_key.empty()) return;
    index_.emplace(new_key, position);
    if (const CollectionPointer part = find(derived(), new_key)) part->put(position, *after);
  }

 private:
  /// Empty if the attribute could equal no scalar.
  std::string key_of(const Entry* entry) {
    std::string key;
    if (entry == nullptr) return key;
    try {
      runner_.run_filter(site_, [&](jinja::Machine& machine) {
        jinja::append_sortable(key, jinja::member_at_path(machine, entry->value, path_));
      });
    } catch (const jinja::Failure&) {
      key.clear();
    }
    return key;
  }

  Value path_;
  jinja::Site site_;
  FilterRunner& runner_;
  std::set<std::pair<std::string, SharedText>> index_;
};

template <typename View, typename... Args>
boost::intrusive_ptr<View> attach(const CollectionPointer& source, const std::string& name, Args&&... args) {
  boost::intrusive_ptr<View> view = new View(source, std::forward<Args>(args)...);
  view->enter(source->derived(), name);
  for (const auto& [position, entry] : source->entries()) view->on_change(position, nullptr, &entry);
  source->subscribe(*view);
  return view;
}

}  // namespace

CollectionPointer derive_view(const CollectionPointer& source, jinja::Refinement refinement,
                              FilterRunner& runner) {
  if (const auto selection = jinja::equality_selection(refinement); selection && !source->fallible()) {
    std::string name = fmt::format("{} by {}", refinement.site, selection->first.hash());
    name += selection->first.as_string();
    auto partition = boost::static_pointer_cast<Partition>(Collection::find(source->derived(), name));
    if (!partition) partition = attach<Partition>(source, name, selection->first, refinement.site, runner);
    return partition->part(selection->second);
  }

  std::string name = std::to_string(refinement.site);
  for (const Value& argument : refinement.arguments.positional) name += fmt::format(" {}", argument.hash());
  for (const auto& [keyword, argument] : refinement.arguments.named)
    name += fmt::format(" {}", argument.hash());
  for (; CollectionPointer known = Collection::find(source->derived(), name); name += '+') {
    if (identical(static_cast<Filtered&>(*known).arguments(), refinement.arguments)) return known;
  }
  return attach<Filtered>(source, name, std::move(refinement), runner);
}

}  // namespace tactile::render

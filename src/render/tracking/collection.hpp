#pragma once

#include <array>
#include <boost/container/map.hpp>
#include <boost/smart_ptr/intrusive_ptr.hpp>
#include <boost/smart_ptr/intrusive_ref_counter.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "core/shared_text.hpp"
#include "core/value.hpp"
#include "render/tracking/roster.hpp"

namespace tactile::render {

class Collection;
class Tracker;
using CollectionPointer = boost::intrusive_ptr<Collection>;

/// Which loops skip an object.
enum class Aside : std::uint8_t { no, unless_asked, always };

struct Entry {
  Value value;
  /// Of a table's row: the key as that row spelled it.
  Value key;
  /// The object that the entry is about.
  Origin subject = kAuthor;
  Aside aside = Aside::no;
  /// A filter failed on this item, and `value` says why.
  bool failed = false;

  [[nodiscard]] bool visible(bool with_rejected = false) const {
    return aside == Aside::no || (with_rejected && aside == Aside::unless_asked);
  }
};

/// The ways to depend on a collection.
enum class Aspect : std::uint8_t { everything, length, emptiness, first };

/// Whatever has to run again when something that it read changes.
class Reader {
 public:
  virtual void invalidate() = 0;

 protected:
  ~Reader() = default;
};

struct Dependency : Enrolled {
  CollectionPointer on;
  Aspect aspect = Aspect::everything;
  Reader* reader = nullptr;
};

/// Follows a collection entry by entry. It must not destroy any listener while it is told.
class Listener : public Enrolled {
 public:
  /// `before` is null for a new entry, `after` for one that is gone.
  virtual void on_change(const SharedText& position, const Entry* before, const Entry* after) = 0;

 protected:
  ~Listener() = default;
};

/// Hashes and compares collections as their names.
struct ByName {
  static std::string_view name(std::string_view given) { return given; }
  static std::string_view name(const Collection* collection);

  struct Hash {
    using is_transparent = void;
    std::size_t operator()(const auto& named) const { return std::hash<std::string_view>()(name(named)); }
  };
  template <typename Compare>
  struct Using {
    using is_transparent = void;
    bool operator()(const auto& a, const auto& b) const { return Compare()(name(a), name(b)); }
  };
};

/// Finds the collections that exist, without keeping them alive. It must outlive them.
struct Registry {
  [[nodiscard]] bool empty() const { return by_name.empty(); }

  boost::unordered_flat_set<Collection*, ByName::Hash, ByName::Using<std::equal_to<>>> by_name;
  /// Kept too if its owner has set it.
  std::optional<std::set<Collection*, ByName::Using<std::less<>>>> in_order;
};

/// All that templates can read is one of these: entries in the byte order of their positions.
/// No position is a prefix of another. A collection lives only while something uses it.
///
/// There are about ten for each route, so it is kept to 128 bytes.
class Collection : public boost::intrusive_ref_counter<Collection, boost::thread_unsafe_counter> {
 public:
  using Entries = boost::container::map<SharedText, Entry, std::less<>>;

  explicit Collection(Tracker& tracker) : tracker_(tracker) {}
  Collection(const Collection&) = delete;
  virtual ~Collection();

  /// Null if `registry` has none under `name`.
  static CollectionPointer find(const Registry& registry, std::string_view name);
  void enter(Registry& registry, SharedText name);
  [[nodiscard]] const SharedText& name() const { return name_; }
  /// For the collections that filters derive from this one.
  Registry& derived() { return rarities().derived; }

  Entries::const_iterator put(SharedText position, Entry entry);
  void erase(std::string_view position);

  /// These record no dependency.
  [[nodiscard]] const Entries& entries() const { return entries_; }
  [[nodiscard]] const Entry* first_visible() const;
  [[nodiscard]] std::size_t visible_count() const { return visible_; }
  [[nodiscard]] bool has_failures() const { return rarities_ && rarities_->failures > 0; }
  /// The visible values.
  const Value& list();

  void subscribe(Dependency& dependency) {
    readers_[static_cast<std::size_t>(dependency.aspect)].add(dependency);
  }
  void subscribe(Listener& listener) { listeners_.add(listener); }
  [[nodiscard]] Tracker& tracker() const { return tracker_; }
  /// Whether an entry can be `failed`.
  [[nodiscard]] virtual bool fallible() const { return false; }

 protected:
  void leave_registry();

 private:
  void announce(const SharedText& position, const Entry* before, const Entry* after);

  /// What few collections have.
  struct Rarities {
    Registry derived;
    Value cached_list;
    std::uint32_t failures = 0;
  };
  Rarities& rarities();

  std::uint32_t visible_ = 0;
  Tracker& tracker_;
  Entries entries_;
  std::array<Roster<Dependency>, 4> readers_;
  Roster<Listener> listeners_;
  Registry* registry_ = nullptr;
  SharedText name_;
  std::unique_ptr<Rarities> rarities_;
};

inline std::string_view ByName::name(const Collection* collection) { return collection->name(); }

}  // namespace tactile::render

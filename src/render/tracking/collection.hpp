#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "core/value.hpp"

namespace tactile::render {

class Collection;
class Tracker;
using CollectionPointer = std::shared_ptr<Collection>;

/// A link that leaves its list when it is destroyed.
using Link = boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
template <typename T>
using Linked = boost::intrusive::list<T, boost::intrusive::constant_time_size<false>>;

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

struct Dependency : Link {
  CollectionPointer on;
  Aspect aspect = Aspect::everything;
  Reader* reader = nullptr;
};

/// Follows a collection entry by entry. It must not destroy any listener while it is told.
class Listener : public Link {
 public:
  /// `before` is null for a new entry, `after` for one that is gone.
  virtual void on_change(const std::string& position, const Entry* before, const Entry* after) = 0;

 protected:
  ~Listener() = default;
};

/// Finds the collections that exist, without keeping them alive. It must outlive them.
struct Registry {
  [[nodiscard]] bool empty() const { return by_name.empty(); }

  boost::unordered_flat_map<std::string_view, Collection*> by_name;
  /// Kept too if its owner has set it.
  std::optional<std::map<std::string_view, Collection*>> in_order;
};

/// All that templates can read is one of these: entries in the byte order of their positions.
/// No position is a prefix of another. A collection lives only while something uses it.
class Collection : public std::enable_shared_from_this<Collection> {
 public:
  using Entries = std::map<std::string, Entry, std::less<>>;

  explicit Collection(Tracker& tracker) : tracker_(tracker) {}
  Collection(const Collection&) = delete;
  virtual ~Collection();

  /// Null if `registry` has none under `name`.
  static CollectionPointer find(const Registry& registry, std::string_view name);
  void enter(Registry& registry, std::string name);
  [[nodiscard]] const std::string& name() const { return name_; }
  /// For the collections that filters derive from this one.
  Registry& derived();

  Entries::const_iterator put(std::string position, Entry entry);
  void erase(std::string_view position);

  /// These record no dependency.
  [[nodiscard]] const Entries& entries() const { return entries_; }
  [[nodiscard]] const Entry* first_visible() const;
  [[nodiscard]] std::size_t visible_count() const { return visible_; }
  [[nodiscard]] bool has_failures() const { return failures_ > 0; }
  /// The visible values.
  const Value& list();

  void subscribe(Dependency& dependency) {
    readers_[static_cast<std::size_t>(dependency.aspect)].push_back(dependency);
  }
  void subscribe(Listener& listener) { listeners_.push_back(listener); }
  [[nodiscard]] Tracker& tracker() const { return tracker_; }
  /// Whether an entry can be `failed`.
  [[nodiscard]] virtual bool fallible() const { return false; }

 protected:
  void leave_registry();

 private:
  void announce(const std::string& position, const Entry* before, const Entry* after);

  Tracker& tracker_;
  Entries entries_;
  std::array<Linked<Dependency>, 4> readers_;
  Linked<Listener> listeners_;
  Registry* registry_ = nullptr;
  std::string name_;
  std::unique_ptr<Registry> derived_;
  Value cached_list_;
  std::uint32_t visible_ = 0;
  std::uint32_t failures_ = 0;
};

}  // namespace tactile::render

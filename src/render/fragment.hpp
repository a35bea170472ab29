#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <deque>
#include <memory>
#include <set>

#include "jinja/machine.hpp"
#include "render/inputs/table.hpp"
#include "render/output/document.hpp"
#include "render/output/escaping.hpp"
#include "render/output/ledger.hpp"

namespace tactile::render {

struct Loop;
struct Root;

/// A link that leaves its list when it is destroyed.
using QueueLink =
    boost::intrusive::list_base_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;
using SiblingLink =
    boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>,
                                    boost::intrusive::optimize_size<true>>;

/// One run of a template, or of one iteration of a tracked loop, with all that it read and made.
///
/// There are about ten for each route, so it is kept to 128 bytes.
struct Fragment final : Reader, QueueLink, SiblingLink {
  Fragment(Root& owner, Loop* loop);
  Fragment(const Fragment&) = delete;
  ~Fragment();
  void invalidate() override;

  /// Sorts as its text does, and starts with the paths of the fragments around it. It has room for `spare`
  /// more bytes.
  [[nodiscard]] std::string path(std::size_t spare = 0) const;
  /// The objects of the loops around it, innermost first.
  [[nodiscard]] std::vector<Origin> subjects() const;

  Root& root;
  Loop* parent;
  /// Its entry's position in the parent's collection.
  SharedText position;
  /// Null once that has gone.
  const Entry* entry = nullptr;
  Origin subject = kAuthor;
  bool failed = false;

  Few<Dependency> reads;
  Few<std::unique_ptr<Loop>> loops;
  Few<Document::Handle> pieces;
  Few<Table::Row> rows;
  Few<Effect> effects;
};

/// A `for` over a tracked sequence. It keeps a fragment for each entry that it visits.
struct Loop final : Listener {
  struct Position {
    using type = std::string_view;
    type operator()(const Fragment& child) const { return child.position; }
  };

  Loop(Fragment& fragment, std::size_t index, jinja::DeferredLoop found);
  ~Loop();
  void on_change(const SharedText& position, const Entry* before, const Entry* after) override;
  [[nodiscard]] const CollectionPointer& collection() const;
  [[nodiscard]] bool visits(const Fragment& child) const;
  void destroy(Fragment& child);

  Fragment& owner;
  /// Its place among the owner's pieces and loops.
  std::size_t ordinal;
  std::size_t depth;
  jinja::DeferredLoop deferred;
  /// It owns them.
  boost::intrusive::set<Fragment, boost::intrusive::key_of_value<Position>> children;
};

/// An error, and whom it may be due to.
struct Problem {
  Error error;
  /// Most likely first.
  std::vector<Origin> suspects;
  /// Those that had a part in it.
  std::vector<const Fragment*> fragments;

  bool operator==(const Problem& other) const { return error == other.error && suspects == other.suspects; }
};

/// The fragments of one table or one output file.
struct Root {
  enum class Progress : std::uint8_t { unsettled, settling, settled };

  Root(std::string own_name, const jinja::Template& compiled) : name(std::move(own_name)), source(compiled) {}

  [[nodiscard]] std::string title() const { return table ? "tables." + name : name; }

  /// A table's name or a file's path.
  std::string name;
  const jinja::Template& source;
  /// Set for a table.
  std::unique_ptr<Table> table;
  Document document;
  Syntax syntax = Syntax::none;

  /// The fragments that must run, by depth, so that an outer one can spare the inner ones.
  std::deque<boost::intrusive::list<Fragment, boost::intrusive::constant_time_size<false>>> queue;
  /// The tables that it has read, by name.
  std::map<std::string_view, Root*> uses;
  Progress progress = Progress::unsettled;
  /// By the path of the fragment that failed.
  std::map<std::string, Problem> problems;
  /// Kept from one fragment to the next for its buffers.
  std::optional<jinja::Machine> machine;
  std::size_t fragments = 0;
  Fragment top{*this, nullptr};
};

/// Appends the place of a piece (even) or a loop (odd) within its fragment to that fragment's path.
void append_ordinal(std::string& path, std::size_t ordinal);

}  // namespace tactile::render

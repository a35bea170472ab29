#pragma once

#include <functional>

#include "render/graph.hpp"

namespace tactile::render {

/// Sets aside the objects that cause errors, and holds back those whose reads are pending.
///
/// A cold render deals with problems one at a time, in a fixed order. To agree with it, an object that
/// was set aside earlier is put back and judged again whenever anything within its Influence is touched.
/// Guarded by Incremental.EqualsAColdRenderOverRandomEdits.
class Isolation {
 public:
  Isolation(Graph& graph, Inputs& inputs, Tracker& tracker)
      : graph_(graph), inputs_(inputs), tracker_(tracker) {}
  Isolation(const Isolation&) = delete;
  ~Isolation();

  /// Settles the graph and leaves it with no problem, or returns the one that can't be isolated.
  /// `may_hold` says that there is an earlier output to fall back on.
  Result<> settle(bool may_hold);
  /// Sets aside the first suspect without whom `persists` is false.
  Result<> isolate(const Problem& problem, const std::function<bool()>& persists);
  /// The object that was last set aside, or that the last failure was due to.
  [[nodiscard]] const std::optional<ObjectRef>& culprit() const { return culprit_; }
  /// The objects have changed, so earlier verdicts are open to doubt.
  void begin_cycle() { judged_.clear(); }

 private:
  bool reopen_disturbed();
  bool hold_waiting();
  void record(Origin object, Influence influence);
  void restore(Origin object);
  Result<> settle_recording(Influence& influence);

  Graph& graph_;
  Inputs& inputs_;
  Tracker& tracker_;
  /// The objects that are set aside or held, each with those whose verdicts stand or fall with its own.
  std::map<Origin, std::set<Origin>> isolated_;
  /// Those among them that were judged in this cycle.
  std::set<Origin> judged_;
  /// All that each held object has waited on, which so stays demanded. An object that needs two things would
  /// otherwise lose one while it waits for the other, for ever.
  std::map<Origin, std::set<CollectionPointer>> awaited_;
  std::optional<ObjectRef> culprit_;
};

}  // namespace tactile::render

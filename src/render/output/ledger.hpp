#pragma once

#include <map>
#include <set>
#include <vector>

#include "core/file_delta.hpp"
#include "jinja/syntax/tree.hpp"
#include "render/inputs/inputs.hpp"

namespace tactile::render {

struct Fragment;

/// What one call of `status`, `warn`, `file` or `apply` asked for.
struct Effect {
  enum class Kind : std::uint8_t { status, warning, file, applied };

  Kind kind;
  /// The target of a status or warning; otherwise, the object of the loop that made it.
  Origin object;
  Value content;
  /// Of a file. Of an applied object, its name in messages; of a status, its `own_items`.
  Value path;
  const jinja::Place* place = nullptr;
  const Fragment* maker = nullptr;
};

/// The name of the object that `manifest` describes, or why it describes none.
Result<ObjectRef> applied_ref(const Value& manifest);

/// Sums up the effects of all fragments. An effect must stay where it is until it is removed.
class Ledger {
 public:
  Ledger(Inputs& inputs, Tracker& tracker) : inputs_(inputs), tracker_(tracker) {}

  void add(const Effect& effect);
  void remove(const Effect& effect);

  /// The call that makes the file, from the oldest object if there are several. Null if none does.
  [[nodiscard]] const Effect* maker(std::string_view path) const;
  /// Two calls that give one file or object different content, the newer first. Nulls if there are none.
  [[nodiscard]] std::pair<const Effect*, const Effect*> clash();

  /// What changed since the last call. There must be no clash.
  [[nodiscard]] FileDelta take_files();
  [[nodiscard]] EffectChanges take_effects();
  /// What the calls of `take_effects` add up to, for one object.
  [[nodiscard]] Effects reported(Origin object) const;

 private:
  /// A file or an applied object.
  struct Made {
    /// By content; an object's is its JSON with sorted keys.
    std::map<std::string, std::set<const Effect*>, std::less<>> makers;
    Value reported;
  };
  struct Target {
    /// Each with the number of calls that ask for it. A status goes by its JSON, for a fixed order.
    std::map<std::string, std::pair<Value, int>> statuses;
    /// The same for the `own_items` of those calls.
    std::map<std::string, std::pair<Value, int>> own_items;
    std::map<std::string, int> warnings;
    Effects reported;
  };

  void count(const Effect& effect, int change);
  void count_maker(const Effect& effect, int change);
  [[nodiscard]] const Effect* oldest(const std::set<const Effect*>& makers) const;

  Inputs& inputs_;
  Tracker& tracker_;
  /// By `Effect::path`.
  std::map<std::string, Made, std::less<>> made_;
  std::set<std::string> changed_files_;
  std::set<std::string> changed_objects_;
  std::set<std::string> contested_;
  std::map<Origin, Target> targets_;
  std::set<Origin> changed_targets_;
};

}  // namespace tactile::render

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/result.hpp"
#include "core/value.hpp"
#include "store/change.hpp"

namespace tactile::render {

/// A watched object, or one that the templates apply.
struct ObjectRef {
  static constexpr std::string_view kApplied = "applied ";

  /// Its entry in `watchedResources`, or `kApplied` and its kind.
  std::string resource;
  store::ObjectKey key;

  /// `kind` is "Service" or "Deployment.apps".
  static ObjectRef applied(std::string_view kind, store::ObjectKey key) {
    return {std::string(kApplied).append(kind), std::move(key)};
  }
  /// Empty for a watched object.
  [[nodiscard]] std::string_view applied_kind() const {
    return resource.starts_with(kApplied) ? std::string_view(resource).substr(kApplied.size()) : "";
  }
  /// "ingresses shop/web".
  [[nodiscard]] std::string to_string() const { return resource + " " + key.to_string(); }
  auto operator<=>(const ObjectRef&) const = default;
};

/// All that the templates currently have to say about one object.
struct Effects {
  /// The object as the templates saw it, or undefined if it is gone.
  Value object;
  /// The desired `status`, or undefined if no template sets one.
  Value status;
  /// If defined, the lists of `status` are shared with other writers, and our items are those with these
  /// fields.
  Value own_items;
  std::set<std::string> warnings;
  /// Why it is set aside.
  std::optional<Error> rejection;
  /// The manifest of an applied object, which has none of the above.
  Value applied;

  [[nodiscard]] bool empty() const {
    return status.is_undefined() && warnings.empty() && !rejection && applied.is_undefined();
  }
};

/// The objects whose effects changed. An empty entry retracts all earlier ones.
using EffectChanges = std::map<ObjectRef, Effects>;

inline void note_rejections(const EffectChanges& changes, std::set<ObjectRef>& rejected) {
  for (const auto& [ref, effects] : changes) {
    if (effects.rejection) {
      rejected.insert(ref);
    } else {
      rejected.erase(ref);
    }
  }
}

}  // namespace tactile::render

#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/result.hpp"
#include "core/value.hpp"
#include "store/change.hpp"

namespace tactile::render {

/// A watched object.
struct ObjectRef {
  /// Its entry in `watchedResources`.
  std::string resource;
  store::ObjectKey key;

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
  std::set<std::string> warnings;
  /// Why it is set aside.
  std::optional<Error> rejection;

  [[nodiscard]] bool empty() const { return status.is_undefined() && warnings.empty() && !rejection; }
};

/// The objects whose effects changed. An empty entry retracts all earlier ones.
using EffectChanges = std::map<ObjectRef, Effects>;

}  // namespace tactile::render

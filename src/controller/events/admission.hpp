#pragma once

#include <string>
#include <string_view>

#include "events/bus.hpp"
#include "kube/admission.hpp"

namespace tactile::controller {

/// Asks one generation to try a watched object.
struct AdmissionRequestedEvent {
  static constexpr std::string_view kName = "AdmissionRequested";
  events::Scope generation = events::kEverywhere;
  /// Its key in `watchedResources`.
  std::string resource;
  Value object;
  /// After this, nobody waits for the verdict.
  events::Clock::time_point deadline;
};

/// Under the correlation id of its request.
struct AdmissionDecidedEvent {
  static constexpr std::string_view kName = "AdmissionDecided";
  kube::Verdict verdict;
};

/// Admits a write that could not be tried. Isolation stands behind it.
inline kube::Verdict admit_unchecked(std::string_view why) {
  return {.warnings = {fmt::format("Tactile has not checked this: {}", why)}};
}

}  // namespace tactile::controller

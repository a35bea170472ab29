#pragma once

#include <memory>

#include "controller/events/deployment.hpp"
#include "kube/write_queue.hpp"

namespace tactile::controller {

/// At most 500 writes a second. The few at once leave the API server's seats to others.
inline const kube::WritePace kEffectPace{.interval = std::chrono::milliseconds(2), .at_once = 4};

/// What someone else changed is put right after this long, which also bounds a fight between two writers.
inline constexpr std::chrono::milliseconds kRepairDelay{500};

/// Lets `writes` go for as long as `tenure` holds. With none, they wait.
inline void write_during(const std::shared_ptr<const Tenure>& tenure, kube::WriteQueue& writes) {
  if (tenure == nullptr) return writes.pause();
  writes.resume([tenure] { return tenure->holds(); });
}

}  // namespace tactile::controller

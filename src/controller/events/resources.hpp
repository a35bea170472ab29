#pragma once

#include <string>
#include <string_view>

#include "store/change.hpp"

/// Each resource is named by its key in `watchedResources`.
namespace tactile::controller {

struct ResourceIndexUpdatedEvent {
  static constexpr std::string_view kName = "ResourceIndexUpdated";
  std::string resource;
  /// As the API server sent them, ignored fields included.
  store::ChangeSet changes;
};

/// Follows the update that holds a complete listing.
struct ResourceSyncCompleteEvent {
  static constexpr std::string_view kName = "ResourceSyncComplete";
  std::string resource;
  std::size_t objects;
};

/// The watcher will try again.
struct ResourceWatchFailedEvent {
  static constexpr std::string_view kName = "ResourceWatchFailed";
  std::string resource;
  std::string error;
  /// A healthy cluster does this too: it has forgotten the point to watch from.
  bool routine = false;
};

struct IndexSyncOverdueEvent {
  static constexpr std::string_view kName = "IndexSyncOverdue";
  std::string resource;
  std::string error;
};

struct IndexSynchronizedEvent {
  static constexpr std::string_view kName = "IndexSynchronized";
};

}  // namespace tactile::controller

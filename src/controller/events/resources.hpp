#pragma once

#include <string>
#include <string_view>

#include "render/demands.hpp"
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

/// Its watch is alive, and has nothing to tell.
struct ResourceWatchQuietEvent {
  static constexpr std::string_view kName = "ResourceWatchQuiet";
  std::string resource;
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

/// Templates began or ceased to read some URLs or on-demand objects.
struct DemandsChangedEvent {
  static constexpr std::string_view kName = "DemandsChanged";
  render::Demands demands;
};

/// With new content, or with a new reason why there is none. The store keeps trying.
struct HTTPResourceUpdatedEvent {
  static constexpr std::string_view kName = "HTTPResourceUpdated";
  render::UrlRequest request;
  render::UrlAnswer answer;
};

/// Its text has shipped.
struct HTTPResourceAcceptedEvent {
  static constexpr std::string_view kName = "HTTPResourceAccepted";
  render::UrlRequest request;
  Value body;
};

/// The cycle failed with the new content, so the last good one is back.
struct HTTPResourceRejectedEvent {
  static constexpr std::string_view kName = "HTTPResourceRejected";
  render::UrlRequest request;
  Error error;
};

}  // namespace tactile::controller

#include "controller/resources/resource_watchers.hpp"

#include "controller/events.hpp"

namespace tactile::controller {

ResourceWatchers::ResourceWatchers(Context& context, kube::Client& client, const config::Config& config)
    : Component(context) {
  for (const auto& [name, watched] : config.watched_resources) {
    const auto on_changes = [this, name](store::ChangeSet changes) {
      const bool complete = changes.complete;
      const std::size_t count = changes.objects.size();
      const CorrelationId id = bus().new_correlation();
      bus().publish(ResourceIndexUpdatedEvent{name, std::move(changes)}, id);
      if (complete) bus().publish(ResourceSyncCompleteEvent{name, count}, id);
    };
    const auto on_error = [this, name](const kube::ApiError& error) {
      bus().publish(ResourceWatchFailedEvent{name, error.message, error.code == kube::kGone});
    };
    const kube::WatchOptions options{
        {watched.api_version, watched.resources}, watched.label_selector, watched.field_selector};
    watchers_.emplace_back(client, options, on_changes, on_error);
  }
}

}  // namespace tactile::controller

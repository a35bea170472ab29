#include "controller/resources/index_sync_tracker.hpp"

namespace tactile::controller {

IndexSyncTracker::IndexSyncTracker(Context& context, const config::Config& config,
                                   net::Clock::duration patience)
    : Component(context), patience_(patience), timer_(context.loop()) {
  for (const auto& [name, watched] : config.watched_resources) missing_[name] = "the list has not arrived";
  if (missing_.empty()) {
    bus().publish(IndexSynchronizedEvent{});
    return;
  }
  on<ResourceWatchFailedEvent>([this](const auto& event) {
    const auto found = missing_.find(event.data.resource);
    if (found != missing_.end()) found->second = event.data.error;
  });
  on<ResourceSyncCompleteEvent>([this](const auto& event) {
    if (missing_.erase(event.data.resource) == 0 || !missing_.empty()) return;
    timer_.cancel();
    bus().publish(IndexSynchronizedEvent{}, event.correlation);
  });
  wait();
}

void IndexSyncTracker::wait() {
  timer_.start(patience_, [this] {
    for (const auto& [name, error] : missing_) bus().publish(IndexSyncOverdueEvent{name, error});
    wait();
  });
}

}  // namespace tactile::controller

#include "controller/resources/resource_watchers.hpp"

#include "controller/watch_failures.hpp"

namespace tactile::controller {

ResourceWatchers::ResourceWatchers(Context& context, kube::Client& client, const config::Config& config)
    : Component(context) {
  for (const auto& [name, watched] : config.watched_resources) watch(client, name, watched);
  on(&ResourceWatchers::follow);
}

void ResourceWatchers::watch(kube::Client& client, const std::string& name,
                             const config::WatchedResource& watched) {
  const kube::WatchOptions options{
      .resource = {watched.api_version, watched.resources},
      .label_selector = watched.label_selector,
      .field_selector = watched.field_selector,
      .lists_stubs = watched.store == config::StoreKind::on_demand,
      .optional = watched.optional,
      .on_quiet = [this, name] { bus().publish(ResourceWatchQuietEvent{name}); }};
  const auto on_error = report_watch_failures(bus(), name);
  kube::Watcher::OnChanges on_changes = [this, name](store::ChangeSet changes) {
    publish(name, std::move(changes));
  };
  if (options.lists_stubs) {
    kube::OnDemand& store =
        on_demand_.try_emplace(name, client, options.resource, on_changes, on_error).first->second;
    on_changes = [&store](store::ChangeSet changes) { store.observe(std::move(changes)); };
  }
  watchers_.emplace_back(client, options, watched.namespaces, on_changes, on_error);
}

void ResourceWatchers::publish(const std::string& name, store::ChangeSet changes) {
  const bool complete = changes.complete;
  const std::size_t count = changes.objects.size();
  const CorrelationId id = bus().new_correlation();
  bus().publish(ResourceIndexUpdatedEvent{name, std::move(changes)}, id);
  if (complete) bus().publish(ResourceSyncCompleteEvent{name, count}, id);
}

void ResourceWatchers::follow(const Event<DemandsChangedEvent>& event) {
  std::map<std::string, std::map<store::ObjectKey, bool>> by_resource;
  for (const auto& [ref, wanted] : event.data.demands.objects) by_resource[ref.resource][ref.key] = wanted;
  for (const auto& [name, wanted] : by_resource) on_demand_.at(name).want(wanted);
}

}  // namespace tactile::controller

#pragma once

#include <list>
#include <map>

#include "config/config.hpp"
#include "controller/component.hpp"
#include "controller/events/resources.hpp"
#include "kube/namespaces_watcher.hpp"
#include "kube/on_demand.hpp"

namespace tactile::controller {

/// Publishes what happens to each of the configuration's watched resources.
class ResourceWatchers : public Component {
 public:
  ResourceWatchers(Context& context, kube::Client& client, const config::Config& config);

 private:
  void watch(kube::Client& client, const std::string& name, const config::WatchedResource& watched);
  void publish(const std::string& name, store::ChangeSet changes);
  void follow(const Event<DemandsChangedEvent>& event);

  std::map<std::string, kube::OnDemand> on_demand_;
  std::list<kube::NamespacesWatcher> watchers_;
};

}  // namespace tactile::controller

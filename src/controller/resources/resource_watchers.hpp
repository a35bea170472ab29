#pragma once

#include <list>

#include "config/config.hpp"
#include "controller/component.hpp"
#include "kube/watcher.hpp"

namespace tactile::controller {

/// Publishes what happens to each of the configuration's watched resources.
class ResourceWatchers : public Component {
 public:
  ResourceWatchers(Context& context, kube::Client& client, const config::Config& config);

 private:
  std::list<kube::Watcher> watchers_;
};

}  // namespace tactile::controller

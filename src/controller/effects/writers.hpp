#pragma once

#include <memory>

#include "controller/component.hpp"
#include "kube/client.hpp"

namespace tactile::controller {

/// All that writes the templates' effects to the cluster, for every generation. On the main loop.
class Writers {
 public:
  /// `owner` names this installation, the same on each replica, such as "NS/NAME" of its configuration.
  /// `ns` is the controller's namespace.
  Writers(Context& context, kube::Client& client, const std::string& owner, std::string ns);
  ~Writers();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tactile::controller

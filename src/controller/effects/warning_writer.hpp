#pragma once

#include <map>
#include <set>
#include <string>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "kube/write_queue.hpp"

namespace tactile::controller {

/// Logs each new warning and rejection, and records it as a Warning Event on its object.
/// An Event's name is a hash of what it says, so that a restart or a replica adds no second one.
class WarningWriter : public Component {
 public:
  WarningWriter(Context& context, kube::Client& client);

 private:
  void report(const Event<DeploymentCompletedEvent>& event);

  kube::WriteQueue writes_;
  /// The names of the Events for what currently holds.
  std::map<render::ObjectRef, std::set<std::string>> reported_;
};

}  // namespace tactile::controller

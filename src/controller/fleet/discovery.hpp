#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "controller/events/deployment.hpp"
#include "store/change.hpp"

namespace tactile::controller {

/// Says which pods to deploy to: all that have an address and haven't ended. A pod becomes Ready only by
/// being deployed to, and one that is terminating still serves.
class Discovery {
 public:
  explicit Discovery(events::Bus bus) : bus_(std::move(bus)) {}

  /// Takes the changes to the selected Pod objects.
  void update(const store::ChangeSet& changes);
  /// Publishes how `pods`, in the order of their names, differ from the last ones.
  void announce(const std::vector<Pod>& pods);

 private:
  struct Candidate {
    std::string address;
    std::string created;
  };

  events::Bus bus_;
  /// By name.
  std::map<std::string, Candidate> candidates_;
  std::optional<std::vector<Pod>> announced_;
};

}  // namespace tactile::controller

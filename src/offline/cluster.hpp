#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "offline/manifests.hpp"
#include "store/change.hpp"

namespace tactile::offline {

/// What the watches would list in a cluster that held just some manifests.
struct Cluster {
  /// A complete listing for each key of `watchedResources`.
  std::map<std::string, store::ChangeSet> listings;
  /// About manifests that no watch covers, in case that is a mistake.
  std::vector<std::string> notes;
};

Result<Cluster, Errors> simulate_cluster(const config::Config& config,
                                         const std::vector<Manifest>& manifests);

}  // namespace tactile::offline

#pragma once

#include <map>
#include <string>
#include <vector>

#include "config/config.hpp"
#include "offline/manifests.hpp"
#include "render/effects.hpp"
#include "store/change.hpp"

namespace tactile::offline {

/// A complete listing for each key of `watchedResources`.
using Listings = std::map<std::string, store::ChangeSet>;

/// What the watches would list in a cluster that held just some manifests.
struct Cluster {
  Listings listings;
  /// About manifests that no watch covers, in case that is a mistake.
  std::vector<std::string> notes;
  std::vector<Manifest> unwatched;
  /// Why a watch of their kind leaves these out.
  std::map<render::ObjectRef, std::string> unselected;
};

/// In lower case, by the usual naming.
std::string guess_plural(std::string_view kind);

Result<Cluster, Errors> simulate_cluster(const config::Config& config,
                                         const std::vector<Manifest>& manifests);

/// Makes `cluster` what it would be if its manifests were applied now to one that held `stored`. The objects
/// that they don't name stay, or without `keeps_others`, are deleted.
void apply_over(Cluster& cluster, const Listings& stored, bool keeps_others);

}  // namespace tactile::offline

#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "controller/component.hpp"
#include "controller/configuration/config_watcher.hpp"
#include "kube/client.hpp"
#include "offline/cluster.hpp"
#include "offline/cold_render.hpp"

namespace tactile::cli {

/// Reads a cluster and URLs once, through the controller's own components. It writes nothing, and a failure
/// isn't retried. Each call blocks. What it has read, it gives again, so both sides of a diff see one state.
class LiveCluster {
 public:
  /// Without a server in `access`, it can only download.
  explicit LiveCluster(kube::Access access);

  Result<config::Source> read_config(const controller::ConfigReference& reference);
  /// The objects of an on-demand resource are stubs.
  Result<offline::Listings> list(const config::Config& config);
  Result<store::ChangeSet> complete(const config::WatchedResource& resource,
                                    const std::vector<store::ObjectKey>& keys);
  /// The Secret that `auth` names is in `ns`.
  Result<std::string, offline::UrlFailure> download(const config::Config& config, const std::string& ns,
                                                    const render::UrlRequest& request);

 private:
  net::EventLoop loop_;
  controller::Context context_{events::Bus(), loop_};
  kube::Client client_;
  /// By all that a watch asks of the server.
  std::map<std::string, store::ChangeSet> listings_;
  /// By apiVersion, plural and name.
  std::map<std::tuple<std::string, std::string, store::ObjectKey>, Value> objects_;
  /// With the allowed origins.
  std::map<std::pair<render::UrlRequest, std::vector<std::string>>, render::UrlAnswer> answers_;
};

}  // namespace tactile::cli

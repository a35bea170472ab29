#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "pipeline/pipeline.hpp"

namespace tactile::offline {

/// All that a render depends on besides its configuration.
struct World {
  /// A complete listing for each key of `watchedResources`, with whole objects.
  std::map<std::string, store::ChangeSet> listings;
  haproxy::Version haproxy_version;
  /// Gives a URL's content, or why there is none.
  std::function<Result<std::string>(const render::UrlRequest&)> fetch;
};

/// A pipeline that has rendered and passed phase 1, as after a cold start. The fallback certificate is the
/// same throughout the process.
Result<std::unique_ptr<pipeline::Pipeline>, Errors> cold_render(const config::Config& config,
                                                                const World& world, bool profiles = false);

}  // namespace tactile::offline

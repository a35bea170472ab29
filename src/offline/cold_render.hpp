#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "pipeline/pipeline.hpp"

namespace tactile::offline {

/// Why a URL has no content.
struct UrlFailure : Error {
  // NOLINTNEXTLINE(google-explicit-constructor): any error will do.
  UrlFailure(Error cause, bool not_allowed = false) : Error(std::move(cause)), forbidden(not_allowed) {}
  /// Its origin isn't allowed, which no default makes up for.
  bool forbidden;
};

/// All that a render depends on besides its configuration.
struct World {
  /// A complete listing for each key of `watchedResources`.
  std::map<std::string, store::ChangeSet> listings;
  haproxy::Version haproxy_version;
  /// Gives a URL's content, or why there is none.
  std::function<Result<std::string, UrlFailure>(const render::UrlRequest&)> fetch;
  /// Needed if the listings hold stubs: gives those objects of a resource whole, or undefined if they are
  /// gone.
  std::function<Result<store::ChangeSet>(const std::string& resource, const std::vector<store::ObjectKey>&)>
      complete;
};

/// Where a cold render's time went, apart from waiting for its World.
struct Times {
  std::chrono::nanoseconds render{0};
  /// With the renders that setting objects aside takes.
  std::chrono::nanoseconds parse{0};
};

/// A pipeline that has rendered and passed phase 1, as after a cold start. The fallback certificate is the
/// same throughout the process.
Result<std::unique_ptr<pipeline::Pipeline>, Errors> cold_render(const config::Config& config,
                                                                const World& world, bool profiles = false,
                                                                Times* times = nullptr);

}  // namespace tactile::offline

#pragma once

#include <map>
#include <string>
#include <vector>

#include "offline/cold_render.hpp"

namespace tactile::offline {

/// Content by URL, from arguments of the form URL=FILE.
using UrlFiles = std::map<std::string, std::string>;

Result<UrlFiles> read_url_files(const std::vector<std::string>& arguments);

/// What a download would make of `content`: the allowed origins
/// and the largest size hold for it too.
Result<std::string, UrlFailure> as_downloaded(const config::Config& config, const render::UrlRequest& request,
                                              const Result<std::string>& content);

}  // namespace tactile::offline

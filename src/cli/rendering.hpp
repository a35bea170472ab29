#pragma once

#include <memory>
#include <string>
#include <vector>

#include "pipeline/pipeline.hpp"

namespace tactile::cli {

/// With an empty `file`, the built-in default.
Result<config::Config, Errors> load_config(const std::string& file);

/// A pipeline that has rendered some manifests and passed phase 1, as it would have in a cluster.
struct Rendering {
  std::unique_ptr<pipeline::Pipeline> pipeline;
  /// About manifests that no watch covers.
  std::vector<std::string> notes;
};

/// An empty `config_file` means the built-in default. An empty `haproxy` means the one on PATH, if any.
Result<Rendering, Errors> render_manifests(const std::string& config_file,
                                           const std::vector<std::string>& paths, const std::string& haproxy);

}  // namespace tactile::cli

#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "offline/cluster.hpp"
#include "offline/cold_render.hpp"

namespace tactile::cli {

/// With an empty `file`, the built-in default.
Result<config::Config, Errors> load_config(const std::string& file);

/// A pipeline that has rendered and passed phase 1, as it would have in a cluster.
struct Rendering {
  Inputs inputs;
  config::Config config;
  std::shared_ptr<const std::vector<offline::Manifest>> manifests;
  /// Its listings have moved to `world`.
  offline::Cluster cluster;
  offline::World world;
  std::unique_ptr<pipeline::Pipeline> pipeline;
  render::EffectChanges effects;
  /// Of the configuration and the objects.
  std::chrono::nanoseconds read_time{0};
  offline::Times times;

  [[nodiscard]] const FileSet& files() const { return pipeline->rollout().staged(); }
};

/// Reads and renders one side, or what is there and what then becomes of it. Notes go to standard error.
/// The results last as long as the process, since to free a large render takes a good part of the time to
/// make it.
Result<std::span<const Rendering>, Errors> render_sides(const std::vector<Inputs>& sides,
                                                        const Surroundings& surroundings);

}  // namespace tactile::cli

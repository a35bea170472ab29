#include "cli/offline/rendering.hpp"

#include "cli/offline/cluster.hpp"
#include "config/load.hpp"
#include "core/disk.hpp"
#include "core/issuing.hpp"

namespace tactile::cli {
namespace {

Result<haproxy::Version> choose_version(const std::string& binary) {
  if (!binary.empty()) return haproxy::Version::detect(binary);
  // One on PATH that is too old to run the output has no say in it.
  return haproxy::Version::detect("haproxy").value_or(haproxy::Version{3, 4, 0});
}

Result<std::unique_ptr<pipeline::Pipeline>, Errors> create_pipeline(const config::Config& config,
                                                                    const std::string& haproxy) {
  const auto version = choose_version(haproxy);
  if (!version) return fail(Errors{version.error()});
  const auto certificate = generate_self_signed("tactile");
  if (!certificate) return fail(Errors{certificate.error()});
  return pipeline::Pipeline::create(config, *version, {.fallback_certificate = *certificate});
}

}  // namespace

Result<config::Config, Errors> load_config(const std::string& file) {
  if (file.empty()) return config::load("", "");
  const auto text = read_file(file);
  if (!text) return fail(Errors{text.error()});
  return config::load(*text, file);
}

Result<Rendering, Errors> render_manifests(const std::string& config_file,
                                           const std::vector<std::string>& paths,
                                           const std::string& haproxy) {
  const auto config = load_config(config_file);
  if (!config) return fail(config.error());
  auto created = create_pipeline(*config, haproxy);
  if (!created) return fail(created.error());
  const auto manifests = read_manifests(paths, config_file);
  if (!manifests) return fail(manifests.error());
  auto cluster = simulate_cluster(*config, *manifests);
  if (!cluster) return fail(cluster.error());

  pipeline::Pipeline& pipeline = **created;
  for (const auto& [resource, listing] : cluster->listings) pipeline.renderer().update(resource, listing);
  Result<> cycle = pipeline.render();
  if (cycle) cycle = pipeline.validate();
  if (!cycle) return fail(Errors{cycle.error()});
  return Rendering{std::move(*created), std::move(cluster->notes)};
}

}  // namespace tactile::cli

#include "cli/rendering.hpp"

#include "config/load.hpp"
#include "core/disk.hpp"
#include "offline/cluster.hpp"
#include "offline/cold_render.hpp"

namespace tactile::cli {
namespace {

Result<haproxy::Version> choose_version(const std::string& binary) {
  if (!binary.empty()) return haproxy::Version::detect(binary);
  // One on PATH that is too old to run the output has no say in it.
  return haproxy::Version::detect("haproxy").value_or(haproxy::Version{3, 4, 0});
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
  const auto version = choose_version(haproxy);
  if (!version) return fail(Errors{version.error()});
  const auto manifests = offline::read_manifests(paths, config_file);
  if (!manifests) return fail(manifests.error());
  auto cluster = offline::simulate_cluster(*config, *manifests);
  if (!cluster) return fail(cluster.error());

  const auto no_fetch = [](const render::UrlRequest&) { return fail("this command fetches no URLs"); };
  auto created = offline::cold_render(*config, {std::move(cluster->listings), *version, no_fetch});
  if (!created) return fail(created.error());
  return Rendering{std::move(*created), std::move(cluster->notes)};
}

}  // namespace tactile::cli

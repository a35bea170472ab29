#include <iostream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "cli/rendering.hpp"

namespace tactile::cli {
namespace {

std::string remarks(const Rendering& rendering) {
  std::string text;
  for (const auto& [object, effects] : rendering.effects) {
    for (const std::string& warning : effects.warnings)
      text += fmt::format("warning: {}: {}\n", object.to_string(), warning);
    if (effects.rejection)
      text += fmt::format("rejected: {}: {}\n", object.to_string(), effects.rejection->describe());
  }
  return text;
}

std::string profile_of(const Rendering& rendering) {
  const auto in_ms = [](std::chrono::duration<double, std::milli> time) { return time.count(); };
  std::string text =
      fmt::format("profile: read {:.3f} ms\nprofile: render {:.3f} ms\nprofile: parse {:.3f} ms\n",
                  in_ms(rendering.read_time), in_ms(rendering.times.render), in_ms(rendering.times.parse));
  const render::Profile profile = rendering.pipeline->renderer().profile();
  for (const auto& each : profile.templates)
    text += fmt::format("profile: template {} {:.3f} ms {} runs\n", each.name, in_ms(each.time), each.runs);
  for (const auto& each : profile.whole_runs)
    text += fmt::format("profile: whole {} {} items: {}\n", each.where.to_string(), each.items, each.reason);
  return text;
}

}  // namespace

int render(const RenderOptions& options) {
  const auto rendered = render_sides({options.inputs}, options.surroundings);
  if (!rendered) return report(rendered.error());
  const Rendering& rendering = rendered->front();
  std::cerr << remarks(rendering);
  if (options.inputs.profile) std::cerr << profile_of(rendering);
  if (!options.output_dir.empty()) return finish(write_files(rendering.files(), options.output_dir));
  return finish(
      print(Mask(rendering.pipeline->renderer().secrets()).over(describe_files(rendering.files()))));
}

}  // namespace tactile::cli

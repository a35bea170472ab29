#include <iostream>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "cli/rendering.hpp"

namespace tactile::cli {
namespace {

void report_remarks(const Rendering& rendering) {
  for (const std::string& note : rendering.notes) std::cerr << "note: " << note << '\n';
  for (const auto& [object, effects] : rendering.pipeline->take_effects()) {
    for (const std::string& warning : effects.warnings) {
      std::cerr << "warning: " << object.to_string() << ": " << warning << '\n';
    }
    if (effects.rejection) {
      std::cerr << "rejected: " << object.to_string() << ": " << effects.rejection->describe() << '\n';
    }
  }
}

}  // namespace

int render(const RenderOptions& options) {
  const auto rendering = render_manifests(options.config, options.manifests, options.haproxy);
  if (!rendering) return report(rendering.error());
  report_remarks(*rendering);
  const FileSet& files = rendering->pipeline->rollout().staged();
  const Result<> done =
      options.output_dir.empty() ? print(describe_files(files)) : write_files(files, options.output_dir);
  return done ? 0 : report({done.error()});
}

}  // namespace tactile::cli

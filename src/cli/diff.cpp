#include <algorithm>
#include <set>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "cli/rendering.hpp"
#include "offline/forecast.hpp"
#include "offline/text_diff.hpp"

namespace tactile::cli {
namespace {

constexpr int kReloads = 3;

Inputs second_side(const DiffOptions& options) {
  Inputs inputs = options.from;
  const Inputs& given = options.to;
  if (!given.config.empty()) inputs.config = given.config;
  if (!given.manifests.empty() || given.cluster) inputs.manifests = given.manifests;
  inputs.cluster = inputs.cluster || given.cluster;
  // Of two for one URL, the later counts.
  inputs.urls.insert(inputs.urls.end(), given.urls.begin(), given.urls.end());
  return inputs;
}

/// Adds the paths of those that it may not show to `hidden`.
std::string changed_text(const FileSet& before, const FileSet& after, std::set<std::string>& hidden) {
  std::set<std::string> paths;
  for (const FileSet* side : {&before, &after}) {
    for (const auto& [path, chunks] : side->files()) paths.insert(path);
  }
  std::string text;
  for (const std::string& path : paths) {
    const bool existed = before.files().contains(path);
    const bool exists = after.files().contains(path);
    const std::string old_text = before.text(path);
    const std::string new_text = after.text(path);
    if (existed == exists && old_text == new_text) continue;
    if (is_secret(path, old_text) || is_secret(path, new_text)) {
      hidden.insert(path);
      text += fmt::format("Secret file {} is {}\n", path, !existed ? "new" : (exists ? "changed" : "gone"));
    } else {
      text += fmt::format("--- {}\n+++ {}\n{}", existed ? "a/" + path : "/dev/null",
                          exists ? "b/" + path : "/dev/null", offline::unified_diff(old_text, new_text));
    }
  }
  return text;
}

std::string changed_verdicts(const Rendering& before, const Rendering& after) {
  static const render::Effects kNone;
  const auto of = [](const Rendering& side, const render::ObjectRef& ref) -> const render::Effects& {
    const auto found = side.effects.find(ref);
    return found == side.effects.end() ? kNone : found->second;
  };
  std::string text;
  for (const auto& [ref, effects] : after.effects) {
    const render::Effects& earlier = of(before, ref);
    if (effects.rejection && (!earlier.rejection || earlier.rejection->message != effects.rejection->message))
      text += fmt::format("Set aside: {}: {}\n", ref.to_string(), effects.rejection->describe());
    for (const std::string& warning : effects.warnings) {
      if (!earlier.warnings.contains(warning))
        text += fmt::format("New warning: {}: {}\n", ref.to_string(), warning);
    }
  }
  for (const auto& [ref, effects] : before.effects) {
    if (effects.rejection && !of(after, ref).rejection &&
        after.config.watched_resources.contains(ref.resource) &&
        !after.pipeline->renderer().latest(ref).is_undefined()) {
      text += fmt::format("Put back: {}\n", ref.to_string());
    }
  }
  return text;
}

std::string listed(const haproxy::Batch& commands, const std::set<std::string>& hidden) {
  std::string text;
  for (const haproxy::Command& command : commands) {
    const std::string_view whole = command.text;
    // A command that names a secret file carries its content after that name.
    std::size_t shown = whole.size();
    for (std::size_t word = 0, end = 0; end < std::min(shown, whole.find('\n')); word = end + 1) {
      end = std::min(whole.find(' ', word), whole.size());
      if (!whole.starts_with("del ssl") && hidden.contains(std::string(whole.substr(word, end - word))))
        shown = end;
    }
    if (whole.starts_with("set ssl ")) shown = std::min(shown, whole.find(" <<\n"));
    std::string_view indent = "  ";
    for (const std::string_view line : offline::lines_of(whole.substr(0, shown))) {
      text.append(std::exchange(indent, "    ")).append(line);
    }
    if (shown < whole.size()) text += " <secret>";
    if (!text.ends_with('\n')) text += '\n';
  }
  return text;
}

std::string verdict(const offline::Forecast& forecast, haproxy::Version version,
                    const std::set<std::string>& hidden) {
  const std::string haproxy = fmt::format("HAProxy {}.{}", version.major, version.minor);
  if (!forecast.reload_reason.empty())
    return fmt::format("{} reloads: {}\n", haproxy, forecast.reload_reason);
  const std::size_t count = forecast.commands.size();
  std::string text =
      fmt::format("{} needs no reload, and takes {} command{}{}\n{}", haproxy, count, count == 1 ? "" : "s",
                  count == 0 ? "." : ":", listed(forecast.commands, hidden));
  if (!forecast.removals.empty()) text += "After the grace period:\n" + listed(forecast.removals, hidden);
  return text;
}

}  // namespace

int diff(const DiffOptions& options) {
  const Inputs& given = options.to;
  if (given.config.empty() && given.manifests.empty() && !given.cluster && given.urls.empty())
    return report({{"there is no second side: give --to, --to-config, --to-cluster or --to-url"}});
  const auto sides = render_sides({options.from, second_side(options)}, options.surroundings);
  if (!sides) return report(sides.error());
  const Rendering& before = sides->front();
  const Rendering& after = sides->back();

  std::set<std::string> hidden;
  std::string text = changed_text(before.files(), after.files(), hidden);
  text += text.empty() ? "No file changes.\n" : "\n";
  text += changed_verdicts(before, after);
  const haproxy::Version version = after.world.haproxy_version;
  const offline::Forecast forecast = offline::forecast(before.files(), after.files(), version);
  text += verdict(forecast, version, hidden);

  std::vector<Value> secrets = before.pipeline->renderer().secrets();
  std::ranges::move(after.pipeline->renderer().secrets(), std::back_inserter(secrets));
  if (const auto printed = print(Mask(secrets).over(text)); !printed) return finish(printed);
  if (!options.fail_on_reload || forecast.reload_reason.empty()) return 0;
  report({{"the change reloads HAProxy"}});
  return kReloads;
}

}  // namespace tactile::cli

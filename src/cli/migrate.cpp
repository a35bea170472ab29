#include <map>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/rendering.hpp"
#include "core/json.hpp"

namespace tactile::cli {
namespace {

/// The library that reads annotations judges them too, so the report can't disagree with the routes.
constexpr std::string_view kReport = "ingress-migration";

/// Markdown, which the manual holds as it is.
std::string tables_of(const Value& families) {
  std::string text;
  for (const Value& family : families.items()) {
    text += fmt::format("{}## {}\n\n| Annotation | Support | Notes |\n|---|---|---|\n",
                        text.empty() ? "" : "\n", family["prefix"].as_string());
    for (const Value& key : family["keys"].items()) {
      text += fmt::format("| `{}` | {} | {} |\n", key["key"].as_string(), key["support"].as_string(),
                          key["note"].as_string());
    }
  }
  return text;
}

std::string findings_of(const Value& ingresses) {
  std::string text;
  std::map<std::string_view, std::size_t> counts;
  std::size_t closed = 0;
  for (const Value& ingress : ingresses.items()) {
    const std::string_view why = ingress["closed"].as_string();
    if (ingress["annotations"].items().empty() && why.empty()) continue;
    text += fmt::format("{}/{}\n", ingress["namespace"].as_string(), ingress["name"].as_string());
    for (const Value& found : ingress["annotations"].items()) {
      const std::string_view note = found["note"].as_string();
      ++counts[found["support"].as_string()];
      text += fmt::format("  {:<12} {}{}{}\n", found["support"].as_string(), found["annotation"].as_string(),
                          note.empty() ? "" : ": ", note);
    }
    if (why.empty()) continue;
    ++closed;
    text += fmt::format("  It would answer 503: {}\n", why);
  }
  return text + fmt::format(
                    "Ingresses: {}, of which {} would answer 503. Annotations: {} same, {} differ, {} "
                    "unsupported.\n",
                    ingresses.items().size(), closed, counts["same"], counts["differs"],
                    counts["unsupported"]);
}

}  // namespace

int migrate(const MigrateOptions& options) {
  Inputs inputs = options.inputs;
  inputs.report = kReport;
  const auto rendered = render_sides({inputs}, options.surroundings);
  if (!rendered) return report(rendered.error());
  const auto found = parse_json(rendered->front().files().text(std::string(kFilesFolder).append(kReport)));
  if (!found) return report({found.error().within("the snippet {}", kReport)});
  const Value& part = (*found)[options.list ? "families" : "ingresses"];
  if (options.json) return finish(print(to_json(part) + "\n"));
  return finish(print(options.list ? tables_of(part) : findings_of(part)));
}

}  // namespace tactile::cli

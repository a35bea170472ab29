#include "config/load.hpp"
#include "core/json.hpp"
#include "fuzz.hpp"
#include "render/renderer.hpp"

using namespace tactile;

namespace {

const config::Config kBase = config::load(R"(
libraries: []
haproxyConfig: {template: x}
watchedResources: {things: {apiVersion: v1, resources: things, onError: isolate}}
templatingSettings: {extraContext: {data: {list: [3, 1.5, two, null], map: {a: b}, text: "Ünï cöde"}}}
)",
                                          "config.yaml")
                                 .value();

store::ChangeSet thing(const std::string& name, const std::string& text, int number) {
  const Value object = Value::map({{"metadata", Value::map({{"namespace", "ns"}, {"name", name}})},
                                   {"spec", Value::map({{"text", text}, {"number", number}})}});
  return {.objects = {{{"ns", name}, object}}};
}

/// None after an error.
std::optional<std::string> render_after(const config::Config& config,
                                        const std::vector<store::ChangeSet>& changes, bool at_each_step) {
  const auto renderer = render::Renderer::create(config, {"3.4.0", "fallback"});
  if (!renderer) return std::nullopt;
  FileSet files;
  Result<render::Rendered> rendered;
  for (const store::ChangeSet& change : changes) {
    (*renderer)->update("things", change);
    if (!at_each_step && &change != &changes.back()) continue;
    rendered = (*renderer)->render();
    if (rendered) files.apply(rendered->files);
  }
  return rendered ? std::optional(files.text(kConfigPath)) : std::nullopt;
}

}  // namespace

/// The main template, a snippet, a table, and a tenant's text.
void fuzz(std::string_view input) {
  const auto parts = split_at_form_feeds(input, 4);
  config::Config config = kBase;
  config.haproxy_config = {parts[0], {"main"}};
  config.snippets["snippet"] = {parts[1], {"snippet"}};
  config.tables["table"] = {parts[2], {"table"}};
  const std::vector changes{thing("b", "plain", 2), thing("a", parts[3], 1), thing("b", "other", 0)};
  const auto cold = render_after(config, changes, false);
  if (cold) require(render_after(config, changes, true) == cold, "an incremental render equals a cold one");
}

#pragma once

#include <gmock/gmock.h>

#include "config/load.hpp"
#include "core/yaml.hpp"
#include "render/renderer.hpp"

namespace tactile::render {

inline Value yaml(const std::string& text) { return parse_yaml(text, "test").value().at(0).value; }

/// A Renderer with the files and effects that its deltas add up to.
class Fixture {
 public:
  explicit Fixture(const config::Config& config)
      : renderer(Renderer::create(config, {"3.4.0", "fallback", true}).value()) {}

  /// Watches `things`, which can be isolated, `others`, also by label, and `strict`, which can't be isolated.
  static config::Config configure(const std::string& main, const std::string& more = "") {
    auto loaded = config::load(R"(
libraries: []
haproxyConfig: {template: x}
watchedResources:
  things: {apiVersion: v1, resources: things, onError: isolate}
  others: {apiVersion: v1, resources: others, onError: isolate, indexBy: [spec.group, metadata.name]}
  strict: {apiVersion: v1, resources: strict}
)" + more,
                               "config.yaml");
    EXPECT_TRUE(loaded) << loaded.error()[0].to_string();
    loaded->haproxy_config = {main, {"main"}};
    return *loaded;
  }

  void apply(const std::string& resource, const Value& object) {
    renderer->update(resource, {.objects = {{store::ObjectKey::of(object), object}}});
  }
  void put(const std::string& name, const std::string& spec, const std::string& resource = "things") {
    apply(resource, yaml("{metadata: {namespace: ns, name: " + name + "}, spec: " + spec + "}"));
  }
  void erase(const std::string& name, const std::string& resource = "things") {
    renderer->update(resource, {.objects = {{{"ns", name}, {}}}});
  }

  /// haproxy.cfg, or the error.
  std::string render() {
    const std::uint64_t before = renderer->steps();
    auto rendered = renderer->render();
    steps = renderer->steps() - before;
    if (!rendered) return "error: " + rendered.error().to_string();
    last = *std::move(rendered);
    files.apply(last.files);
    for (const auto& [object, changed] : last.effects) {
      effects[object] = changed;
      if (changed.empty()) effects.erase(object);
    }
    return files.text(kConfigPath);
  }

  [[nodiscard]] std::string rejection(const std::string& name, const std::string& resource = "things") const {
    const auto found = effects.find({resource, {"ns", name}});
    return found == effects.end() || !found->second.rejection ? "" : found->second.rejection->to_string();
  }

  /// The first line of a file that holds `text`.
  [[nodiscard]] OutputLine line(const std::string& text, const std::string& path = "haproxy.cfg") const {
    for (const auto& [key, chunk] : files.files().at(path)) {
      if (const std::size_t at = chunk.view().find(text); at != std::string::npos) {
        return {path, std::string(key),
                static_cast<int>(std::ranges::count(chunk.view().substr(0, at), '\n'))};
      }
    }
    ADD_FAILURE() << "no line holds " << text;
    return {};
  }

  std::unique_ptr<Renderer> renderer;
  FileSet files;
  EffectChanges effects;
  Rendered last;
  std::uint64_t steps = 0;
};

}  // namespace tactile::render

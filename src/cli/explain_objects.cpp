#include <fmt/format.h>

#include <algorithm>

#include "cli/explain.hpp"
#include "cli/output.hpp"
#include "core/json.hpp"
#include "core/spelling.hpp"
#include "haproxy/text.hpp"

namespace tactile::cli {
namespace {

/// What the user asked for.
struct Wanted {
  std::string kind;
  /// Empty for any.
  std::string group;
  std::string ns;
  std::string name;

  static Result<Wanted> parse(const std::string& text) {
    static const std::map<std::string_view, std::string> kShortNames = {
        {"cm", "configmaps"}, {"ep", "endpoints"},  {"gc", "gatewayclasses"},
        {"gtw", "gateways"},  {"ing", "ingresses"}, {"no", "nodes"},
        {"ns", "namespaces"}, {"po", "pods"},       {"svc", "services"}};
    const auto parts = haproxy::split(text, "/");
    if (parts.size() != 2 && parts.size() != 3)
      return fail("expected KIND/NAMESPACE/NAME or KIND/NAME, not '{}'", text);
    const std::size_t dot = std::min(parts[0].find('.'), parts[0].size());
    const auto known = kShortNames.find(parts[0].substr(0, dot));
    return Wanted{known == kShortNames.end() ? std::string(parts[0].substr(0, dot)) : known->second,
                  std::string(parts[0].substr(std::min(dot + 1, parts[0].size()))),
                  std::string(parts.size() == 3 ? parts[1] : ""), std::string(parts.back())};
  }

  /// `its_kind` may be empty.
  [[nodiscard]] bool is_of(std::string_view api_version, std::string_view plural,
                           std::string_view its_kind) const {
    const std::string guessed = offline::guess_plural(kind);
    return (group.empty() || api_version.starts_with(group + "/")) &&
           (kind == plural || guessed == plural ||
            (!its_kind.empty() && guessed == offline::guess_plural(its_kind)));
  }
  [[nodiscard]] bool names(const store::ObjectKey& key) const {
    return key.name == name && (ns.empty() || key.ns == ns);
  }
};

std::string lines_made(const Rendering& rendering, const render::Footprint& footprint) {
  std::string text;
  std::map<std::string, bool> secret_files;
  for (const render::Provenance& line : footprint.lines) {
    const auto [file, is_first] = secret_files.try_emplace(line.path);
    bool& secret = file->second;
    if (is_first) secret = is_secret(line.path, rendering.files().text(line.path));
    if (secret && !is_first) continue;
    text += fmt::format("  line      {}\n    from    {}\n", output_line(line, secret),
                        template_line(line, secret));
  }
  return text;
}

std::string account_of(const Rendering& rendering, const render::ObjectRef& ref) {
  render::Renderer& renderer = rendering.pipeline->renderer();
  const render::Effects effects = renderer.effects_of(ref);
  const render::Footprint footprint = renderer.explain(ref);
  std::string text = ref.to_string() + "\n";
  if (effects.rejection) text += fmt::format("  set aside {}\n", effects.rejection->describe());
  for (const std::string& warning : effects.warnings) text += fmt::format("  warning   {}\n", warning);
  if (!effects.status.is_undefined()) text += fmt::format("  status    {}\n", to_json(effects.status));
  for (const auto& [made, manifest] : footprint.applied)
    text += fmt::format("  applies   {} {}\n", made.applied_kind(), made.key.to_string());
  for (const auto& [table, count] : footprint.rows)
    text += fmt::format("  rows      {} in tables.{}\n", count, table);
  if (!footprint.lines.empty()) return text + lines_made(rendering, footprint);
  if (footprint.readers.empty()) return text + "  no line   no template loops over it or looks it up\n";
  return text + fmt::format("  no line   though it is read by {}\n", fmt::join(footprint.readers, ", "));
}

/// For a watch of a live cluster, which never hears of the objects that it leaves out.
std::string limits_of(const config::WatchedResource& watch) {
  std::string text;
  if (!watch.namespaces.empty())
    text += fmt::format(", in the namespaces {}", fmt::join(watch.namespaces, ", "));
  if (!watch.label_selector.empty())
    text += fmt::format(", with the labelSelector '{}'", watch.label_selector);
  if (!watch.field_selector.empty())
    text += fmt::format(", with the fieldSelector '{}'", watch.field_selector);
  return text;
}

std::string unwatched(const Rendering& rendering, const Wanted& wanted) {
  std::string text;
  for (const auto& [object, where] : rendering.cluster.unwatched) {
    const std::string_view api_version = object["apiVersion"].as_string();
    const std::string_view kind = object["kind"].as_string();
    store::ObjectKey key = store::ObjectKey::of(object);
    if (key.ns.empty() && wanted.ns == "default") key.ns = wanted.ns;
    if (!wanted.names(key) || !wanted.is_of(api_version, offline::guess_plural(kind), kind)) continue;
    text += fmt::format("{} {}, at {}\n  no line   no entry of watchedResources is for {} of {}\n", kind,
                        key.to_string(), where.to_string(), kind, api_version);
  }
  return text;
}

}  // namespace

Result<std::string> explain_objects(const Rendering& rendering, const std::string& name) {
  const auto wanted = Wanted::parse(name);
  if (!wanted) return fail(wanted.error());
  std::string text;
  std::string absence;
  for (const auto& [resource, watch] : rendering.config.watched_resources) {
    const auto& objects = rendering.world.listings.at(resource).objects;
    const std::string_view kind = objects.empty() ? "" : objects.begin()->second["kind"].as_string();
    if (resource != wanted->kind && !wanted->is_of(watch.api_version, watch.resources, kind)) continue;
    std::vector<std::string_view> others;
    for (const auto& [key, object] : objects) {
      if (wanted->names(key)) text += account_of(rendering, {resource, key});
      if (wanted->ns.empty() || key.ns == wanted->ns) others.push_back(key.name);
    }
    for (const auto& [ref, objection] : rendering.cluster.unselected) {
      if (ref.resource == resource && wanted->names(ref.key))
        text += fmt::format("{}\n  no line   it isn't watched: {}\n", ref.to_string(), objection);
    }
    if (text.empty()) {
      absence = fmt::format(
          "{} is not among the {} {}{}{}", name, rendering.inputs.cluster ? "cluster's" : "manifests'",
          resource, rendering.inputs.cluster ? limits_of(watch) : "", did_you_mean(wanted->name, others));
    }
  }
  text += unwatched(rendering, *wanted);
  if (!text.empty()) return text;
  if (!absence.empty()) return fail(Error{absence});
  return fail("no entry of watchedResources is for '{}'{}", wanted->kind,
              did_you_mean(wanted->kind, names_in(rendering.config.watched_resources)));
}

}  // namespace tactile::cli

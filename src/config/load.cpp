#include "config/load.hpp"

#include <algorithm>
#include <set>

#include "config/checks.hpp"
#include "config/spec.hpp"
#include "core/json.hpp"

namespace tactile::config {
namespace {

constexpr std::string_view kLibraryRoot = "library/";
constexpr std::string_view kLibrarySpec = "/library.yaml";
constexpr std::string_view kTemplateSuffix = ".j2";

/// An object of the API has no lines, so a text in it is named by its field and counts its own.
YamlPlace places_in_object(const Value& value, const std::string& name, const std::string& field) {
  YamlPlace place{.where = {name}, .content = {fmt::format("{} {}", name, field), 1, 1}};
  for (std::size_t i = 0; i < value.children().size(); ++i) {
    const std::string key = value.is_map() ? std::string(value.keys()[i].as_string()) : std::to_string(i);
    place.children[key] = places_in_object(value.children()[i], name, fmt::format("{}.{}", field, key));
  }
  return place;
}

class Loader {
 public:
  explicit Loader(const LibraryFiles& files) : files_(files) {
    for (auto [path, text] : files) {
      if (!path.ends_with(kLibrarySpec)) continue;
      known_.push_back(
          path.substr(kLibraryRoot.size(), path.size() - kLibraryRoot.size() - kLibrarySpec.size()));
    }
  }

  Parsed parse(const Source& source) && {
    YamlDocument document;
    if (!source.is_object) {
      document = only_document(parse_yaml(source.text, source.name, true));
    } else if (auto spec = parse_json(source.text)) {
      document = {*spec, places_in_object(*spec, source.name, "spec")};
    } else {
      errors_.push_back(spec.error());
    }
    if (errors_.empty()) read_manifest(Field(document, errors_));
    Config config = finish(std::move(draft_), errors_);
    config.places[""].file = source.name;
    return {std::move(config), std::move(errors_)};
  }

 private:
  /// Its value is undefined if there is none.
  YamlDocument only_document(Result<std::vector<YamlDocument>> documents) {
    if (!documents) {
      errors_.push_back(documents.error());
    } else if (documents->size() > 1) {
      errors_.push_back(
          {"a configuration is one YAML document, and this is a second", (*documents)[1].place.where});
    } else if (!documents->empty()) {
      return std::move(documents->front());
    }
    return {};
  }

  void read_manifest(const Field& root) {
    if (!root["kind"].given()) return read_spec(root);
    const std::string_view kind = root["kind"].one_of("kind", {"HAProxyTemplateConfig", "ConfigMap"});
    if (kind == "ConfigMap") {
      const Field text = root["data"]["config"];
      if (!text.expect(Value::Kind::string)) return;
      const YamlDocument embedded =
          only_document(parse_embedded_yaml(text.value().as_string(), text.place().content));
      if (errors_.empty()) read_spec(Field(embedded, errors_));
    } else if (!kind.empty()) {
      const auto skip = [](const Field&) {};
      root.read_members(
          {{"apiVersion", skip}, {"kind", skip}, {"metadata", skip}, {"spec", skip}, {"status", skip}});
      std::ignore = root["apiVersion"].one_of("version", {"tactile.dev/v1alpha1"});
      read_spec(root["spec"]);
    }
  }

  void read_spec(const Field& spec) {
    const Field libraries = spec["libraries"];
    if (!libraries.given()) {
      for (const std::string_view name : known_) add_library(name);
    }
    const bool all_found = add_libraries(libraries);
    apply_spec(spec, draft_);
    if (all_found && !draft_.haproxy_config) {
      libraries.report("none of them has a haproxyConfig, so the configuration needs its own");
    }
  }

  bool add_libraries(const Field& list) {
    bool all_found = !list.given() || list.value().is_list();
    for (const Field& item : list.items()) {
      const std::string_view name = item.one_of("library", known_);
      if (!name.empty()) add_library(name);
      all_found = all_found && !name.empty();
    }
    return all_found;
  }

  /// Adds it once, over the libraries that it needs.
  void add_library(std::string_view name) {
    if (!added_.insert(name).second) return;
    const std::string folder = fmt::format("{}{}/", kLibraryRoot, name);
    const std::string file = fmt::format("{}{}{}", kLibraryRoot, name, kLibrarySpec);
    const YamlDocument document = only_document(parse_yaml(files_.at(file), file, true));
    const Field spec(document, errors_);
    add_libraries(spec["libraries"]);
    apply_spec(spec, draft_);
    draft_.config.libraries.emplace_back(name);
    for (auto [path, text] : files_) {
      if (!path.starts_with(folder) || !path.ends_with(kTemplateSuffix)) continue;
      add_template(path.substr(folder.size(), path.size() - folder.size() - kTemplateSuffix.size()),
                   {std::string(text), {std::string(path), 1, 1}});
    }
  }

  /// `entry` is such as "snippets/backend".
  void add_template(std::string_view entry, Template source) {
    static const std::map<std::string_view, Templates Config::*> kFolders = {
        {"snippets/", &Config::snippets},
        {"tables/", &Config::tables},
        {"maps/", &Config::maps},
        {"files/", &Config::files},
        {"ssl/", &Config::ssl_certificates}};
    const std::size_t name = entry.find('/') + 1;
    if (const auto folder = kFolders.find(entry.substr(0, name)); folder != kFolders.end()) {
      (draft_.config.*folder->second)[std::string(entry.substr(name))] = std::move(source);
    } else if (entry == "haproxy.cfg") {
      draft_.haproxy_config = std::move(source);
    } else {
      errors_.push_back({"a library's templates go in snippets, tables, maps, files or ssl", source.where});
    }
  }

  const LibraryFiles& files_;
  std::vector<std::string_view> known_;
  std::set<std::string_view> added_;
  Draft draft_;
  Errors errors_;
};

}  // namespace

Parsed parse(const Source& source, const LibraryFiles& libraries) { return Loader(libraries).parse(source); }

Result<Config, Errors> load(std::string_view yaml, const std::string& file, const LibraryFiles& libraries) {
  auto [config, errors] = parse({file, std::string(yaml)}, libraries);
  for (const Errors& more : {check_settings(config, /*for_fleet=*/false), check_json_paths(config)}) {
    errors.insert(errors.end(), more.begin(), more.end());
  }
  if (errors.empty()) return std::move(config);
  return fail(in_order(std::move(errors)));
}

}  // namespace tactile::config

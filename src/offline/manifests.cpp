#include "offline/manifests.hpp"

#include <algorithm>
#include <iostream>
#include <sstream>

#include "core/disk.hpp"
#include "core/yaml.hpp"

namespace tactile::offline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kListSuffix = "List";
constexpr const char* kStandardInput = "<stdin>";

bool is_list(const Value& object) {
  return object["kind"].as_string().ends_with(kListSuffix) &&
         (object["items"].is_list() || object["items"].is_null());
}

class Reader {
 public:
  std::vector<Manifest> manifests;
  Errors errors;
  std::size_t documents_read = 0;

  void add_text(std::string_view text, const std::string& name) {
    auto documents = parse_yaml(text, name);
    // Places are costly, and only the items of a list need more than their document's.
    if (documents && std::ranges::any_of(*documents, is_list, &YamlDocument::value)) {
      documents = parse_yaml(text, name, true);
    }
    if (!documents) return errors.push_back(documents.error());
    documents_read += documents->size();
    for (const YamlDocument& document : *documents) add_object(document.value, document.place);
  }

  void add_file(const fs::path& path) {
    const auto text = read_file(path);
    if (!text) return errors.push_back(text.error());
    add_text(*text, path.string());
  }

  void add_folder(const fs::path& folder, const fs::path& config_file) {
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
      const fs::path extension = at->path().extension();
      std::error_code unreadable;  // Reading the file will say so.
      if (at->path().filename().string().starts_with('.')) {
        at.disable_recursion_pending();
      } else if ((extension == ".yaml" || extension == ".yml" || extension == ".json") &&
                 !at->is_directory(unreadable) && !fs::equivalent(at->path(), config_file, unreadable)) {
        files.push_back(at->path());
      }
    }
    if (error) return errors.push_back({fmt::format("cannot read {}: {}", folder.string(), error.message())});
    std::ranges::sort(files);
    for (const fs::path& file : files) add_file(file);
  }

 private:
  void add_object(const Value& object, const YamlPlace& place) {
    if (is_list(object)) return add_items(object, place);
    if (object["apiVersion"].as_string().empty() || object["kind"].as_string().empty()) {
      return errors.push_back({"expected a Kubernetes object, with apiVersion and kind", place.where});
    }
    manifests.push_back({object, place.where});
  }

  void add_items(const Value& list, const YamlPlace& place) {
    std::string_view kind = list["kind"].as_string();
    kind.remove_suffix(kListSuffix.size());
    const auto items = list["items"].items();
    for (std::size_t i = 0; i < items.size(); ++i) {
      // The API server leaves the type out of a typed list's items.
      const bool untyped = items[i].is_map() && items[i]["kind"].is_undefined();
      add_object(untyped ? items[i].with("apiVersion", list["apiVersion"]).with("kind", kind) : items[i],
                 place.children.at("items").children.at(std::to_string(i)));
    }
  }
};

}  // namespace

Result<std::vector<Manifest>, Errors> read_manifests(const std::vector<std::string>& paths,
                                                     const fs::path& config_file) {
  Reader reader;
  for (const std::string& path : paths) {
    const std::size_t before = reader.documents_read + reader.errors.size();
    std::error_code unreadable;  // Reading the file will say so.
    if (path == "-") {
      std::ostringstream text;
      text << std::cin.rdbuf();
      reader.add_text(text.view(), kStandardInput);
    } else if (fs::is_directory(path, unreadable)) {
      reader.add_folder(path, config_file);
    } else {
      reader.add_file(path);
    }
    // Most likely whatever should have made it has failed.
    if (reader.documents_read + reader.errors.size() == before) {
      reader.errors.push_back({"there are no manifests in it", {path == "-" ? kStandardInput : path}});
    }
  }
  if (!reader.errors.empty()) return fail(std::move(reader.errors));
  return std::move(reader.manifests);
}

}  // namespace tactile::offline

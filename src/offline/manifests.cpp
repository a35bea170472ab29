#include "offline/manifests.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "core/disk.hpp"
#include "offline/documents.hpp"

namespace tactile::offline {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kListSuffix = "List";
constexpr const char* kStandardInput = "<stdin>";

bool is_list(const Value& object) {
  return object["kind"].as_string().ends_with(kListSuffix) &&
         (object["items"].is_list() || object["items"].is_null());
}

Result<std::vector<fs::path>> files_in(const fs::path& folder, std::span<const fs::path> left_out) {
  std::vector<fs::path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    const fs::path extension = at->path().extension();
    std::error_code unreadable;  // Reading the file will say so.
    const auto is_this = [&](const fs::path& other) {
      return !other.empty() && fs::equivalent(at->path(), other, unreadable);
    };
    if (at->path().filename().string().starts_with('.')) {
      at.disable_recursion_pending();
    } else if ((extension == ".yaml" || extension == ".yml" || extension == ".json") &&
               !at->is_directory(unreadable) && std::ranges::none_of(left_out, is_this)) {
      files.push_back(at->path());
    }
  }
  if (error) return fail("cannot read {}: {}", folder.string(), error.message());
  std::ranges::sort(files);
  return files;
}

/// Those of one argument.
std::vector<NamedText> texts_at(const std::string& path, std::span<const fs::path> left_out, Errors& errors) {
  std::vector<NamedText> texts;
  if (path == "-") {
    std::string text;
    std::array<char, BUFSIZ> buffer{};
    while (const std::size_t count = std::fread(buffer.data(), 1, buffer.size(), stdin))
      text.append(buffer.data(), count);
    texts.push_back({kStandardInput, std::move(text)});
    return texts;
  }
  std::error_code unreadable;  // Reading the file will say so.
  const auto files =
      fs::is_directory(path, unreadable) ? files_in(path, left_out) : std::vector<fs::path>{path};
  if (!files) errors.push_back(files.error());
  for (const fs::path& file : files.value_or(std::vector<fs::path>())) {
    if (auto text = read_file(file)) {
      texts.push_back({file.string(), *std::move(text)});
    } else {
      errors.push_back(text.error());
    }
  }
  return texts;
}

class Reader {
 public:
  std::vector<Manifest> manifests;
  Errors errors;

  void add_object(const Value& object, const YamlPlace& place) {
    if (is_list(object)) return add_items(object, place);
    if (object["apiVersion"].as_string().empty() || object["kind"].as_string().empty()) {
      return errors.push_back({"expected a Kubernetes object, with apiVersion and kind", place.where});
    }
    manifests.push_back({object, place.where});
  }

 private:
  void add_items(const Value& list, const YamlPlace& place) {
    std::string_view kind = list["kind"].as_string();
    kind.remove_suffix(kListSuffix.size());
    const auto items = list["items"].items();
    const auto placed = place.children.find("items");
    for (std::size_t i = 0; i < items.size(); ++i) {
      // The items of a list within a list, or of an alias, have no places of their own.
      const bool has_place = placed != place.children.end() && placed->second.children.size() == items.size();
      // The API server leaves the type out of a typed list's items.
      const bool untyped = items[i].is_map() && items[i]["kind"].is_undefined();
      add_object(untyped ? items[i].with("apiVersion", list["apiVersion"]).with("kind", kind) : items[i],
                 has_place ? placed->second.children.at(std::to_string(i)) : YamlPlace{place.where});
    }
  }
};

}  // namespace

Result<std::vector<Manifest>, Errors> read_manifests(const std::vector<std::string>& paths,
                                                     const fs::path& config_file,
                                                     const fs::path& second_config_file) {
  Reader reader;
  const std::array left_out = {config_file, second_config_file};
  std::vector<NamedText> texts;
  // For each path, where its texts end, and what couldn't be read.
  std::vector<std::pair<std::size_t, Errors>> found;
  for (const std::string& path : paths) {
    Errors errors;
    std::ranges::move(texts_at(path, left_out, errors), std::back_inserter(texts));
    found.emplace_back(texts.size(), std::move(errors));
  }
  const std::vector<Result<Documents>> parsed = parse_documents(texts);
  for (std::size_t i = 0, next = 0; i < paths.size(); ++i) {
    auto& [end, errors] = found[i];
    bool any = false;
    for (; next < end; ++next) {
      if (!parsed[next]) {
        errors.push_back(parsed[next].error());
        continue;
      }
      any = any || !parsed[next]->empty();
      for (const YamlDocument& document : *parsed[next]) reader.add_object(document.value, document.place);
    }
    // Most likely whatever should have made it has failed.
    if (!any && errors.empty())
      errors.push_back({"there are no manifests in it", {paths[i] == "-" ? kStandardInput : paths[i]}});
    std::ranges::move(errors, std::back_inserter(reader.errors));
  }
  if (!reader.errors.empty()) return fail(std::move(reader.errors));
  return std::move(reader.manifests);
}

}  // namespace tactile::offline

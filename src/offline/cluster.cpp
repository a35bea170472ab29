#include "offline/cluster.hpp"

#include <algorithm>
#include <cctype>
#include <set>

#include "config/selector.hpp"
#include "offline/defaults.hpp"

namespace tactile::offline {
namespace {

struct KindInfo {
  std::string plural;
  bool namespaced = true;
};

std::string guess_plural(std::string_view kind) {
  std::string name(kind);
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (name == "endpoints") return name;
  if (name.ends_with('s') || name.ends_with('x') || name.ends_with("ch") || name.ends_with("sh"))
    return name + "es";
  if (name.ends_with('y') && name.find_last_of("aeiou") + 2 != name.size()) {
    return name.substr(0, name.size() - 1) + "ies";
  }
  return name + "s";
}

bool guess_namespaced(std::string_view kind) {
  static const std::set<std::string_view> kClusterScoped = {
      "APIService",   "ClusterRole",      "ClusterRoleBinding", "CustomResourceDefinition",
      "GatewayClass", "IPAddress",        "IngressClass",       "Namespace",
      "Node",         "PersistentVolume", "PriorityClass",      "RuntimeClass",
      "ServiceCIDR",  "StorageClass"};
  return !kClusterScoped.contains(kind);
}

/// Stands in for API discovery: the CRDs among the manifests, and the usual naming otherwise.
class Kinds {
 public:
  explicit Kinds(const std::vector<Manifest>& manifests) {
    for (const auto& [object, where] : manifests) {
      if (object["kind"].as_string() != "CustomResourceDefinition") continue;
      const Value& spec = object["spec"];
      defined_[{spec["group"].as_string(), spec["names"]["kind"].as_string()}] = {
          std::string(spec["names"]["plural"].as_string()), spec["scope"].as_string() != "Cluster"};
    }
  }

  [[nodiscard]] KindInfo of(const Value& object) const {
    const std::string_view api_version = object["apiVersion"].as_string();
    const std::string_view kind = object["kind"].as_string();
    const auto found = defined_.find({api_version.substr(0, api_version.find('/')), kind});
    return found == defined_.end() ? KindInfo{guess_plural(kind), guess_namespaced(kind)} : found->second;
  }

 private:
  /// By group and kind.
  std::map<std::pair<std::string_view, std::string_view>, KindInfo> defined_;
};

/// The watches of one API resource, and its objects so far.
struct Collection {
  struct Watch {
    store::ChangeSet* listing;
    config::Selector labels;
    config::Selector fields;
  };
  std::vector<Watch> watches;
  std::map<store::ObjectKey, Position> places;

  Result<> add(const Manifest& manifest, bool namespaced) {
    const std::string_view kind = manifest.object["kind"].as_string();
    const auto object = as_stored(manifest.object, namespaced);
    if (!object) return fail_at(manifest.where, "invalid {}: {}", kind, object.error().message);
    const auto key = store::ObjectKey::of(*object);
    if (const auto [first, added] = places.emplace(key, manifest.where); !added) {
      return fail_at(manifest.where, "{} {} is given twice, first at {}", kind, key.to_string(),
                     first->second.to_string());
    }
    for (const Watch& watch : watches) {
      if (watch.labels.matches(*object) && watch.fields.matches(*object))
        watch.listing->objects[key] = *object;
    }
    return {};
  }
};

}  // namespace

Result<Cluster, Errors> simulate_cluster(const config::Config& config,
                                         const std::vector<Manifest>& manifests) {
  Cluster cluster;
  std::map<std::pair<std::string_view, std::string_view>, Collection> collections;
  for (const auto& [name, resource] : config.watched_resources) {
    cluster.listings[name].complete = true;
    // Loading the configuration has checked the selectors.
    collections[{resource.api_version, resource.resources}].watches.push_back(
        {&cluster.listings[name], config::Selector::parse_labels(resource.label_selector).value(),
         config::Selector::parse_fields(resource.field_selector).value()});
  }

  const Kinds kinds(manifests);
  std::map<std::string, int> unwatched;
  Errors errors;
  for (const Manifest& manifest : manifests) {
    const std::string_view api_version = manifest.object["apiVersion"].as_string();
    const KindInfo kind = kinds.of(manifest.object);
    const auto collection = collections.find({api_version, kind.plural});
    if (collection == collections.end()) {
      ++unwatched[fmt::format("{} {}", api_version, kind.plural)];
    } else if (const auto added = collection->second.add(manifest, kind.namespaced); !added) {
      errors.push_back(added.error());
    }
  }
  if (!errors.empty()) return fail(std::move(errors));
  for (const auto& [resource, count] : unwatched) {
    cluster.notes.push_back(
        fmt::format("skipped {} of {}, which the configuration doesn't watch", count, resource));
  }
  return cluster;
}

}  // namespace tactile::offline

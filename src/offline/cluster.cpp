#include "offline/cluster.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "config/selector.hpp"
#include "offline/defaults.hpp"
#include "offline/parallel.hpp"

namespace tactile::offline {
namespace {

struct KindInfo {
  std::string plural;
  bool namespaced = true;
  /// Of a CRD.
  Value schema;
};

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
      defined_[{spec["group"].as_string(), spec["names"]["kind"].as_string()}] = &spec;
    }
  }

  [[nodiscard]] KindInfo of(const Value& object) const {
    const std::string_view api_version = object["apiVersion"].as_string();
    const std::string_view kind = object["kind"].as_string();
    const auto found = defined_.find({api_version.substr(0, api_version.find('/')), kind});
    if (found == defined_.end()) return {guess_plural(kind), guess_namespaced(kind)};
    const Value& spec = *found->second;
    KindInfo info{std::string(spec["names"]["plural"].as_string()), spec["scope"].as_string() != "Cluster"};
    for (const Value& version : spec["versions"].items()) {
      if (version["name"] == api_version.substr(api_version.find('/') + 1))
        info.schema = version["schema"]["openAPIV3Schema"];
    }
    return info;
  }

 private:
  /// The specs of CRDs, by group and kind.
  std::map<std::pair<std::string_view, std::string_view>, const Value*> defined_;
};

struct Watch {
  std::string name;
  const config::WatchedResource* resource;
  config::Selector labels;
  config::Selector fields;

  /// Why it doesn't list the object; empty if it does.
  [[nodiscard]] std::string objection(const Value& object, const std::string& ns) const {
    if (!resource->namespaces.empty() && std::ranges::count(resource->namespaces, ns) == 0)
      return "its namespace isn't among the `namespaces`";
    if (!labels.matches(object))
      return fmt::format("it fails the labelSelector '{}'", resource->label_selector);
    if (!fields.matches(object))
      return fmt::format("it fails the fieldSelector '{}'", resource->field_selector);
    return "";
  }
};

/// The watches of one API resource, and its objects so far.
struct Collection {
  std::vector<Watch> watches;
  std::map<store::ObjectKey, const Position*> places;

  Result<> add(const Manifest& manifest, const Result<Value>& object, Cluster& cluster) {
    const std::string_view kind = manifest.object["kind"].as_string();
    if (!object) return fail_at(manifest.where, "invalid {}: {}", kind, object.error().message);
    const auto key = store::ObjectKey::of(*object);
    if (const auto [first, added] = places.emplace(key, &manifest.where); !added) {
      return fail_at(manifest.where, "{} {} is given twice, first at {}", kind, key.to_string(),
                     first->second->to_string());
    }
    for (const Watch& watch : watches) {
      if (std::string objection = watch.objection(*object, key.ns); objection.empty()) {
        cluster.listings[watch.name].objects[key] = *object;
      } else {
        cluster.unselected[{watch.name, key}] = std::move(objection);
      }
    }
    return {};
  }
};

}  // namespace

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

Result<Cluster, Errors> simulate_cluster(const config::Config& config,
                                         const std::vector<Manifest>& manifests) {
  Cluster cluster;
  std::map<std::pair<std::string_view, std::string_view>, Collection> collections;
  for (const auto& [name, resource] : config.watched_resources) {
    cluster.listings[name].complete = true;
    // Loading the configuration has checked the selectors.
    collections[{resource.api_version, resource.resources}].watches.push_back(
        {name, &resource, config::Selector::parse_labels(resource.label_selector).value(),
         config::Selector::parse_fields(resource.field_selector).value()});
  }

  const Kinds kinds(manifests);
  std::vector<Collection*> homes(manifests.size());
  std::vector<Result<Value>> stored(manifests.size());
  in_parallel(manifests.size(), [&](std::size_t i) {
    const Value& object = manifests[i].object;
    const KindInfo kind = kinds.of(object);
    const auto collection = collections.find({object["apiVersion"].as_string(), kind.plural});
    if (collection == collections.end()) return;
    homes[i] = &collection->second;
    stored[i] = as_stored(object, kind.namespaced, kind.schema);
  });

  std::map<std::string, int> unwatched;
  Errors errors;
  for (std::size_t i = 0; i < manifests.size(); ++i) {
    const Value& object = manifests[i].object;
    if (homes[i] == nullptr) {
      ++unwatched[fmt::format("{} {}", object["apiVersion"].as_string(), kinds.of(object).plural)];
      cluster.unwatched.push_back(manifests[i]);
    } else if (const auto added = homes[i]->add(manifests[i], stored[i], cluster); !added) {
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

void apply_over(Cluster& cluster, const Listings& stored, bool keeps_others) {
  const std::string now = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  for (auto& [name, listing] : cluster.listings) {
    const auto before = stored.find(name);
    if (before == stored.end()) continue;
    const auto& old_objects = before->second.objects;
    for (auto& [key, object] : listing.objects) {
      const auto old = old_objects.find(key);
      if (old == old_objects.end()) {
        object = as_applied(object, {}, now);
      } else if (!identical(object, old->second)) {
        object = as_applied(object, old->second, now);
      }
    }
    if (!keeps_others) continue;
    for (const auto& [key, object] : old_objects) {
      if (!cluster.unselected.contains({name, key})) listing.objects.emplace(key, object);
    }
  }
}

}  // namespace tactile::offline

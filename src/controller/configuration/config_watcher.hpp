#pragma once

#include <optional>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "kube/watcher.hpp"

namespace tactile::controller {

/// The ConfigMap or HAProxyTemplateConfig that `--config` names.
struct ConfigReference {
  /// None if `text` is a path.
  static Result<std::optional<ConfigReference>> parse(const std::string& text);

  [[nodiscard]] bool is_config_map() const { return resource.plural == "configmaps"; }
  Result<config::Source> source_in(const Value& object) const;

  /// As it was written.
  std::string name;
  kube::Resource resource;
  store::ObjectKey key;
};

/// Publishes each new version of a configuration that is kept in the cluster.
class ConfigWatcher : public Component {
 public:
  ConfigWatcher(Context& context, kube::Client& client, ConfigReference reference);

  [[nodiscard]] const ConfigReference& reference() const { return reference_; }
  /// As it is now, its status included. Undefined if it doesn't exist.
  [[nodiscard]] const Value& object() const { return object_; }
  /// Null if it doesn't exist.
  [[nodiscard]] const SharedRevision& revision() const { return revision_; }

 private:
  void observe(const store::ChangeSet& changes);

  ConfigReference reference_;
  Value object_;
  SharedRevision revision_;
  bool reported_missing_ = false;
  kube::Watcher watcher_;
};

}  // namespace tactile::controller

#include "controller/configuration/config_watcher.hpp"

#include "core/json.hpp"

namespace tactile::controller {
namespace {

/// What makes a new version. Labels, annotations and the status don't.
Value essence(const Value& object) {
  return Value::list({object["metadata"]["uid"], object["metadata"]["generation"], object["data"]["config"]});
}

}  // namespace

Result<std::optional<ConfigReference>> ConfigReference::parse(const std::string& text) {
  const std::size_t first = text.find('/');
  const std::string kind = text.substr(0, first);
  if (first == std::string::npos || (kind != "configmap" && kind != "haproxytemplateconfig"))
    return std::nullopt;
  const std::size_t last = text.rfind('/');
  if (text.find('/', first + 1) != last || last == first + 1 || last + 1 == text.size()) {
    return fail("--config: expected {}/NAMESPACE/NAME; for a file, write ./{}", kind, text);
  }
  return ConfigReference{text,
                         {kind == "configmap" ? "v1" : "tactile.dev/v1alpha1", kind + "s"},
                         {text.substr(first + 1, last - first - 1), text.substr(last + 1)}};
}

ConfigWatcher::ConfigWatcher(Context& context, kube::Client& client, ConfigReference reference)
    : Component(context),
      reference_(std::move(reference)),
      watcher_(
          client,
          {.resource = reference_.resource,
           .field_selector = "metadata.name=" + reference_.key.name,
           .ns = reference_.key.ns},
          [this](const store::ChangeSet& changes) { observe(changes); },
          [this](const kube::ApiError& error) {
            bus().publish(
                ResourceWatchFailedEvent{reference_.name, error.message, error.code == kube::kGone});
          }) {}

void ConfigWatcher::observe(const store::ChangeSet& changes) {
  object_ = changes.objects.empty() ? Value() : changes.objects.begin()->second;
  if (object_.is_undefined()) {
    revision_.reset();
    if (!std::exchange(reported_missing_, true)) bus().publish(ConfigResourceMissingEvent{reference_.name});
    return;
  }
  reported_missing_ = false;
  if (revision_ && essence(revision_->object) == essence(object_)) return;

  const Value& text = object_["data"]["config"];
  const bool is_map = reference_.is_config_map();
  const config::Source source{reference_.name,
                              is_map ? std::string(text.as_string()) : to_json(object_["spec"]), !is_map};
  revision_ = std::make_shared<const Revision>(Revision{source, object_});
  if (is_map && !text.is_string()) {
    return bus().publish(
        ConfigInvalidEvent{revision_, {{"the ConfigMap has no key 'config'", {reference_.name}}}});
  }
  bus().publish(ConfigResourceChangedEvent{revision_});
}

}  // namespace tactile::controller

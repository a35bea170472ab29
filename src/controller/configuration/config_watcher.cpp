#include "controller/configuration/config_watcher.hpp"

#include "controller/watch_failures.hpp"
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

Result<config::Source> ConfigReference::source_in(const Value& object) const {
  if (!is_config_map()) return config::Source{name, to_json(object["spec"]), true};
  const Value& text = object["data"]["config"];
  if (!text.is_string()) return fail_at({name}, "the ConfigMap has no key 'config'");
  return config::Source{name, std::string(text.as_string())};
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
          report_watch_failures(bus(), reference_.name)) {}

void ConfigWatcher::observe(const store::ChangeSet& changes) {
  object_ = changes.objects.empty() ? Value() : changes.objects.begin()->second;
  if (object_.is_undefined()) {
    revision_.reset();
    if (!std::exchange(reported_missing_, true)) bus().publish(ConfigResourceMissingEvent{reference_.name});
    return;
  }
  reported_missing_ = false;
  if (revision_ && essence(revision_->object) == essence(object_))
    return bus().publish(ConfigResourceTouchedEvent{});

  const auto source = reference_.source_in(object_);
  revision_ =
      std::make_shared<const Revision>(Revision{source.value_or(config::Source{reference_.name}), object_});
  if (!source) return bus().publish(ConfigInvalidEvent{revision_, {source.error()}});
  bus().publish(ConfigResourceChangedEvent{revision_});
}

}  // namespace tactile::controller

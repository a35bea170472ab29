#include "controller/configuration/config_loader.hpp"

#include "config/load.hpp"

namespace tactile::controller {

ConfigLoader::ConfigLoader(Context& context, Overrides overrides)
    : Component(context), overrides_(overrides) {
  on(&ConfigLoader::load);
}

void ConfigLoader::load(const Event<ConfigResourceChangedEvent>& event) {
  auto config = config::load(event.data.text, event.data.file);
  if (!config) return bus().publish(ConfigInvalidEvent{config.error()}, event.correlation);

  Value& variables = config->extra_context;
  if (overrides_.http_port) variables = variables.with("httpPort", *overrides_.http_port);
  if (overrides_.https_port) variables = variables.with("httpsPort", *overrides_.https_port);
  if (overrides_.healthz_port) config->controller.healthz_port = *overrides_.healthz_port;
  bus().publish(ConfigParsedEvent{std::make_shared<const config::Config>(*std::move(config))},
                event.correlation);
}

}  // namespace tactile::controller

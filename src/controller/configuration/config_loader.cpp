#include "controller/configuration/config_loader.hpp"

namespace tactile::controller {

ConfigLoader::ConfigLoader(Context& context, Overrides overrides)
    : Component(context), overrides_(overrides) {
  on(&ConfigLoader::load);
}

void ConfigLoader::load(const Event<ConfigResourceChangedEvent>& event) {
  auto [config, errors] = config::parse(event.data.revision->source);
  Value& variables = config.extra_context;
  if (overrides_.http_port) variables = variables.with("httpPort", *overrides_.http_port);
  if (overrides_.https_port) variables = variables.with("httpsPort", *overrides_.https_port);
  config.controller = overrides_.applied_to(config.controller);
  bus().publish(ConfigParsedEvent{event.data.revision,
                                  std::make_shared<const config::Config>(std::move(config)), errors},
                event.correlation);
}

}  // namespace tactile::controller

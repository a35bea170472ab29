#include "controller/configuration/config_loader.hpp"

namespace tactile::controller {

ConfigLoader::ConfigLoader(Context& context, Overrides overrides)
    : Component(context), overrides_(overrides) {
  on(&ConfigLoader::load);
}

config::Parsed parse_with(const config::Source& source, const Overrides& overrides) {
  config::Parsed parsed = config::parse(source);
  Value& variables = parsed.config.extra_context;
  if (overrides.http_port) variables = variables.with("httpPort", *overrides.http_port);
  if (overrides.https_port) variables = variables.with("httpsPort", *overrides.https_port);
  parsed.config.controller = overrides.applied_to(parsed.config.controller);
  return parsed;
}

void ConfigLoader::load(const Event<ConfigResourceChangedEvent>& event) {
  auto [config, errors] = parse_with(event.data.revision->source, overrides_);
  bus().publish(ConfigParsedEvent{event.data.revision,
                                  std::make_shared<const config::Config>(std::move(config)), errors},
                event.correlation);
}

}  // namespace tactile::controller

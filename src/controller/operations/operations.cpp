#include "controller/operations/operations.hpp"

#include "controller/operations/commentator.hpp"
#include "controller/operations/probes.hpp"
#include "core/log.hpp"

namespace tactile::controller {

struct Operations::Parts : Component {
  Parts(Context& context, Options given)
      : Component(context), options(std::move(given)), commentator(context, options.trace) {
    if (options.listen_at_once) listen({});
    on<GenerationStartedEvent>([this](const auto& event) { listen(event.data.config->controller); });
    on<ConfigInvalidEvent>([](const auto& event) {
      for (const Error& error : event.data.errors) log::error(error.to_string());
    });
  }

  void listen(const config::ControllerSettings& settings) {
    if (probes) return;
    auto opened = net::HttpServer::listen(context().loop(), "",
                                          options.overrides.healthz_port.value_or(settings.healthz_port),
                                          answer_probes(options.ready));
    if (!opened)
      return bus().publish(
          ControllerShutdownEvent{"start-up failed", {opened.error().within("health probes")}});
    probes = *std::move(opened);
  }

  Options options;
  EventCommentator commentator;
  std::unique_ptr<net::HttpServer> probes;
};

Operations::Operations(Context& context, Options options)
    : parts_(std::make_unique<Parts>(context, std::move(options))) {}

Operations::~Operations() = default;

}  // namespace tactile::controller

#include "controller/configuration/config_validator.hpp"

#include "events/scatter_gather.hpp"
#include "render/renderer.hpp"

namespace tactile::controller {
namespace {

constexpr std::chrono::seconds kTimeout{10};
constexpr const char* kTemplateValidator = "template";

Errors errors_in(const events::Gathered<ConfigValidationResponse>& gathered) {
  Errors errors;
  for (const auto& [name, answer] : gathered.answers) {
    errors.insert(errors.end(), answer.errors.begin(), answer.errors.end());
  }
  for (const std::string& name : gathered.silent) {
    errors.push_back({fmt::format("the {} validator gave no answer in {} s", name, kTimeout.count())});
  }
  return errors;
}

}  // namespace

ConfigValidator::ConfigValidator(Context& context, Context& worker)
    : Component(context),
      template_validator_(events::respond<ConfigValidationRequest>(
          bus(), worker, kTemplateValidator, [](const auto& request) {
            return ConfigValidationResponse{render::check_templates(*request.config)};
          })) {
  on(&ConfigValidator::validate);
}

void ConfigValidator::validate(const Event<ConfigParsedEvent>& event) {
  const auto conclude = [this, config = event.data.config, id = event.correlation](const auto& gathered) {
    Errors errors = errors_in(gathered);
    if (errors.empty()) return bus().publish(ConfigValidatedEvent{config}, id);
    bus().publish(ConfigInvalidEvent{std::move(errors)}, id);
  };
  request_ = events::request(bus(), context(), ConfigValidationRequest{event.data.config}, event.correlation,
                             {kTemplateValidator}, kTimeout, conclude);
}

}  // namespace tactile::controller

#include "controller/configuration/config_validator.hpp"

#include <mimalloc.h>

#include "config/checks.hpp"
#include "events/scatter_gather.hpp"
#include "validation/validators.hpp"

namespace tactile::controller {

std::vector<events::Bus::Subscription> start_validators(Context& context, bool for_fleet) {
  std::vector<events::Bus::Subscription> subscriptions;
  for (const validation::Validator& validator : validation::validators(for_fleet)) {
    subscriptions.push_back(events::respond<ConfigValidationRequest>(
        context.bus(), context, validator.name, [validator](const auto& request) {
          return ConfigValidationResponse{validator.check(*request.config)};
        }));
  }
  return subscriptions;
}

ConfigValidator::ConfigValidator(Context& context, std::chrono::milliseconds timeout)
    : Component(context), timeout_(timeout) {
  on(&ConfigValidator::validate);
}

void ConfigValidator::validate(const Event<ConfigParsedEvent>& event) {
  const auto conclude = [this, parsed = event.data, id = event.correlation](const auto& gathered) {
    // The validators have compiled every template, and this thread may now rest for months.
    ::mi_collect(true);
    Errors errors = parsed.errors;
    for (const auto& [name, answer] : gathered.answers) {
      errors.insert(errors.end(), answer.errors.begin(), answer.errors.end());
    }
    for (const std::string& name : gathered.silent) {
      errors.push_back({fmt::format("the {} validator gave no answer in {:g} s", name,
                                    static_cast<double>(timeout_.count()) / 1000),
                        {parsed.revision->source.name}});
    }
    if (errors.empty()) return bus().publish(ConfigValidatedEvent{parsed.revision, parsed.config}, id);
    bus().publish(ConfigInvalidEvent{parsed.revision, config::in_order(std::move(errors))}, id);
  };
  std::set<std::string> names;
  for (const auto& validator : validation::validators(/*for_fleet=*/true)) names.insert(validator.name);
  (event.data.revision->restored ? restored_request_ : request_) =
      events::request(bus(), context(), ConfigValidationRequest{event.data.config}, event.correlation, names,
                      timeout_, conclude);
}

}  // namespace tactile::controller

#pragma once

#include <vector>

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// Subscribes those of validation/validators.hpp.
std::vector<events::Bus::Subscription> start_validators(Context& context, bool for_fleet);

/// Puts each parsed configuration to the validators, and publishes their joint verdict.
class ConfigValidator : public Component {
 public:
  explicit ConfigValidator(Context& context, std::chrono::milliseconds timeout = std::chrono::seconds(10));

 private:
  void validate(const Event<ConfigParsedEvent>& event);

  std::chrono::milliseconds timeout_;
  /// A newer configuration calls off the validation of an older one. A restored one has its own place.
  events::Bus::Subscription request_;
  events::Bus::Subscription restored_request_;
};

}  // namespace tactile::controller

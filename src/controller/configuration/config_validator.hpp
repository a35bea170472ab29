#pragma once

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// Puts each parsed configuration to the validators, and publishes their joint verdict.
class ConfigValidator : public Component {
 public:
  /// Templates are compiled on `worker`, which must have stopped before this is destroyed.
  ConfigValidator(Context& context, Context& worker);

 private:
  void validate(const Event<ConfigParsedEvent>& event);

  events::Bus::Subscription template_validator_;
  /// A newer configuration calls off the validation of an older one.
  events::Bus::Subscription request_;
};

}  // namespace tactile::controller

#pragma once

#include "controller/component.hpp"
#include "controller/configuration/overrides.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

config::Parsed parse_with(const config::Source& source, const Overrides& overrides);

/// Parses a configuration's text, with its defaults and libraries.
class ConfigLoader : public Component {
 public:
  ConfigLoader(Context& context, Overrides overrides);

 private:
  void load(const Event<ConfigResourceChangedEvent>& event);

  Overrides overrides_;
};

}  // namespace tactile::controller

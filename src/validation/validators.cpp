#include "validation/validators.hpp"

#include <algorithm>

#include "config/checks.hpp"
#include "render/renderer.hpp"

namespace tactile::validation {

std::vector<Validator> validators(bool for_fleet) {
  return {{"basic", [for_fleet](const auto& config) { return config::check_settings(config, for_fleet); }},
          {"template", render::check_templates},
          {"jsonpath", config::check_json_paths}};
}

Errors all_errors(const config::Parsed& parsed, bool for_fleet) {
  Errors errors = parsed.errors;
  for (const Validator& validator : validators(for_fleet)) {
    std::ranges::move(validator.check(parsed.config), std::back_inserter(errors));
  }
  return config::in_order(std::move(errors));
}

}  // namespace tactile::validation

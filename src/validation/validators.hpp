#pragma once

#include <functional>
#include <vector>

#include "config/load.hpp"

namespace tactile::validation {

struct Validator {
  const char* name;
  std::function<Errors(const config::Config&)> check;
};

/// The basic, template and JSONPath validators. `for_fleet` is any run but `--local`.
std::vector<Validator> validators(bool for_fleet);

/// The errors of parsing and of every validator, by position.
Errors all_errors(const config::Parsed& parsed, bool for_fleet);

}  // namespace tactile::validation

#pragma once

#include <string>

namespace tactile::cli {

struct ValidateOptions {
  std::string config;
};

int validate(const ValidateOptions& options);

}  // namespace tactile::cli

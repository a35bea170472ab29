#pragma once

#include <string>
#include <vector>

namespace tactile::cli {

struct ValidateOptions {
  std::string config;
  std::string haproxy;
  /// Names or globs; empty for all.
  std::vector<std::string> tests;
  /// Adds the tests of the libraries in use.
  bool libraries = false;
  /// "text", "json" or "junit".
  std::string format = "text";
};

int validate(const ValidateOptions& options);

}  // namespace tactile::cli

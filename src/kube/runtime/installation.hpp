#pragma once

#include "kube/manager.hpp"

namespace tactile::kube {

/// An empty string is an option not given.
struct InstallOptions {
  std::string webhook_url;
  std::string ca_file;
  std::string image;
  std::string ns;
};

/// The objects that install a program, in the order in which to apply them.
Result<std::vector<Value>> installation(const Parts& parts, const InstallOptions& options);

}  // namespace tactile::kube

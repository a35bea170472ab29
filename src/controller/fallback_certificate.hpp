#pragma once

#include <filesystem>
#include <string>

#include "core/result.hpp"

namespace tactile::controller {

/// The certificate and key for hosts that have none, as PEM. They are made on first use and kept
/// under `directory`, so that a restart renders the same text.
Result<std::string> fallback_certificate(const std::filesystem::path& directory);

}  // namespace tactile::controller

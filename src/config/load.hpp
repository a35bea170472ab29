#pragma once

#include <string>
#include <string_view>

#include "config/config.hpp"
#include "config/library.hpp"

namespace tactile::config {

/// Reads a spec, or an HAProxyTemplateConfig or ConfigMap manifest that holds one. Empty text gives
/// the built-in default. Reports every error, each with its position in `file`.
Result<Config, Errors> load(std::string_view yaml, const std::string& file,
                            const LibraryFiles& libraries = bundled_libraries());

}  // namespace tactile::config

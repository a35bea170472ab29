#pragma once

#include <chrono>
#include <string>

#include "core/file_delta.hpp"
#include "core/result.hpp"
#include "haproxy/fault.hpp"

namespace tactile::haproxy {

/// Phase 2: runs `binary -c` on `files` in a private scratch folder. Blocks; any thread may call it.
/// Where HAProxy names no line at all, it bisects the configuration to find one.
/// No faults means that HAProxy accepts the files. An error means that it gave no verdict.
Result<Faults> check(const std::string& binary, const FileSet& files,
                     std::chrono::milliseconds timeout = std::chrono::seconds(60));

}  // namespace tactile::haproxy

#pragma once

#include <filesystem>
#include <string>

#include "core/file_delta.hpp"
#include "core/result.hpp"

namespace tactile::cli {

/// haproxy.cfg, the maps, the other files and the certificates, each under a heading.
/// Of a certificate, and of any file with a private key in it, there is only the heading.
std::string describe_files(const FileSet& files);

/// Those whose text `describe_files` hides are readable by their owner alone.
Result<> write_files(const FileSet& files, const std::filesystem::path& folder);

}  // namespace tactile::cli

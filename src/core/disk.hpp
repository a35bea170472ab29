#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/result.hpp"

namespace tactile {

Result<std::string> read_file(const std::filesystem::path& path);

/// Creates the folders, then replaces the file by a rename, so that no reader sees half of it.
/// A `secret` file is readable by its owner alone from the start.
Result<> write_file(const std::filesystem::path& path, std::string_view content, bool secret = false);

}  // namespace tactile

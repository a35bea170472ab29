#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile::offline {

/// An object as its file has it. Its `apiVersion` and `kind` are strings.
struct Manifest {
  Value object;
  Position where;
};

/// Reads files, "-" for standard input, and the .yaml, .yml and .json files at any depth of a folder,
/// apart from hidden ones and the configurations. Lists give their items. Reports the errors of all files.
Result<std::vector<Manifest>, Errors> read_manifests(const std::vector<std::string>& paths,
                                                     const std::filesystem::path& config_file = {},
                                                     const std::filesystem::path& second_config_file = {});

}  // namespace tactile::offline

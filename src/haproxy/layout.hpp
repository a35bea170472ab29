#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/file_delta.hpp"
#include "core/result.hpp"

/// HAProxy's working directory, the same for a check and for a real start.
namespace tactile::haproxy {

inline constexpr std::string_view kMasterSocket = "master.sock";
inline constexpr std::string_view kRuntimeSocket = "state/agent.sock";
inline constexpr std::string_view kOutputFolders[] = {kMapsFolder, kFilesFolder, kCertificatesFolder};

/// Whether `path` is the configuration's, or plainly names something inside one of the three folders.
bool is_output_path(std::string_view path);

/// Whether an output must never be shown.
bool is_secret(std::string_view path, std::string_view text);

/// Makes the folders, and the configuration file that opens the runtime socket.
Result<> prepare_directory(const std::filesystem::path& directory);
/// The `-f` arguments that load a prepared directory.
std::vector<std::string> config_arguments();
/// Replaces the file atomically. Keys are readable by their owner alone.
Result<> write_output(const std::filesystem::path& directory, std::string_view path, std::string_view text);
/// A new private temporary folder, prepared and holding `files`. The caller removes it.
Result<std::filesystem::path> make_scratch_directory(const FileSet& files);

}  // namespace tactile::haproxy

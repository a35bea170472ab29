#include "cli/output.hpp"

#include "core/disk.hpp"

namespace tactile::cli {
namespace {

bool is_secret(std::string_view path, std::string_view text) {
  return path.starts_with(kCertificatesFolder) || text.find("PRIVATE KEY-----") != std::string_view::npos;
}

}  // namespace

std::string describe_files(const FileSet& files) {
  std::string all;
  for (const std::string_view prefix : {kConfigPath, kMapsFolder, kFilesFolder, kCertificatesFolder}) {
    for (const auto& [path, chunks] : files.files()) {
      if (!path.starts_with(prefix)) continue;
      const std::string text = files.text(path);
      if (!all.empty()) all += '\n';
      if (is_secret(path, text)) {
        all += fmt::format("# ==> {} (secret, not shown) <==\n", path);
      } else {
        all += fmt::format("# ==> {} <==\n{}", path, text);
        if (!all.ends_with('\n')) all += '\n';
      }
    }
  }
  return all;
}

Result<> write_files(const FileSet& files, const std::filesystem::path& folder) {
  for (const auto& [path, chunks] : files.files()) {
    const std::string text = files.text(path);
    if (auto written = write_file(folder / path, text, is_secret(path, text)); !written) return written;
  }
  return {};
}

}  // namespace tactile::cli

#include "haproxy/layout.hpp"

#include <cstdlib>

#include "core/disk.hpp"
#include "haproxy/text.hpp"
#include "net/unix_socket.hpp"

namespace tactile::haproxy {
namespace {

constexpr std::string_view kSocketConfigPath = "state/agent.cfg";
constexpr std::size_t kMaxPathBytes = 1024;
constexpr std::size_t kMaxNameBytes = 255;

}  // namespace

bool is_output_path(std::string_view path) {
  if (path == kConfigPath) return true;
  const auto holds_it = [&](std::string_view folder) { return path.starts_with(folder); };
  const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
  const auto is_bad = [](std::string_view name) {
    return name == "." || name == ".." || name.size() > kMaxNameBytes;
  };
  return path.size() <= kMaxPathBytes && std::ranges::any_of(kOutputFolders, holds_it) &&
         !path.ends_with('/') && !contains(path, "//") && std::ranges::none_of(path, is_control) &&
         std::ranges::none_of(split(path, "/"), is_bad);
}

bool is_secret(std::string_view path, std::string_view text) {
  return path.starts_with(kCertificatesFolder) || contains(text, "PRIVATE KEY-----");
}

Result<> prepare_directory(const std::filesystem::path& directory) {
  for (const std::string_view folder : kOutputFolders) {
    std::error_code error;
    std::filesystem::create_directories(directory / folder, error);
    if (error) return fail("cannot make {}: {}", (directory / folder).string(), error.message());
  }
  // The path is relative, so that it fits a socket address wherever the directory is.
  return write_file(directory / kSocketConfigPath,
                    fmt::format("global\n  stats socket unix@{} mode 600 level admin\n", kRuntimeSocket));
}

std::vector<std::string> config_arguments() {
  // Ours comes first, or a `unix-bind prefix` in the configuration would move the socket.
  return {"-f", std::string(kSocketConfigPath), "-f", std::string(kConfigPath)};
}

Result<> write_output(const std::filesystem::path& directory, std::string_view path, std::string_view text) {
  if (!is_output_path(path)) return fail("a file's name leaves HAProxy's folders");
  return write_file(directory / path, text, is_secret(path, text));
}

Result<std::filesystem::path> make_scratch_directory(const FileSet& files) {
  std::error_code error;
  std::string scratch = std::filesystem::temp_directory_path(error) / "tactile-check-XXXXXX";
  if (error) return fail("cannot find the temporary folder: {}", error.message());
  if (::mkdtemp(scratch.data()) == nullptr) return net::fail_system("make", scratch);
  Result<> filled = prepare_directory(scratch);
  for (const auto& [path, chunks] : files.files()) {
    if (filled) filled = write_output(scratch, path, files.text(path));
  }
  if (filled) return scratch;
  std::filesystem::remove_all(scratch, error);
  return fail(filled.error());
}

}  // namespace tactile::haproxy

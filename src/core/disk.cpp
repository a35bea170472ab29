#include "core/disk.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>

namespace tactile {
namespace {

std::error_code last_error() { return {errno, std::generic_category()}; }

std::error_code write_new(const std::filesystem::path& path, std::string_view content, mode_t mode) {
  const int file = ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file < 0) return last_error();
  std::error_code error;
  while (!content.empty() && !error) {
    const ssize_t written = ::write(file, content.data(), content.size());
    if (written >= 0) {
      content.remove_prefix(written);
    } else if (errno != EINTR) {
      error = last_error();
    }
  }
  if (::close(file) != 0 && !error) error = last_error();
  return error;
}

}  // namespace

Result<std::string> read_file(const std::filesystem::path& path) {
  const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  std::error_code error = file < 0 ? last_error() : std::error_code();
  std::string content;
  if (struct stat status{}; !error && ::fstat(file, &status) == 0 && S_ISREG(status.st_mode))
    content.reserve(status.st_size);
  std::array<char, 65536> buffer;
  while (!error) {
    const ssize_t count = ::read(file, buffer.data(), buffer.size());
    if (count == 0) break;
    if (count > 0) {
      content.append(buffer.data(), count);
    } else if (errno != EINTR) {
      error = last_error();
    }
  }
  if (file >= 0) ::close(file);
  if (error) return fail("cannot read {}: {}", path.string(), error.message());
  return content;
}

Result<> write_file(const std::filesystem::path& path, std::string_view content, bool secret) {
  thread_local std::mt19937_64 random{std::random_device()()};
  const std::filesystem::path scratch = path.parent_path() / fmt::format(".{:016x}.tmp", random());
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (!error) error = write_new(scratch, content, secret ? 0600 : 0644);
  if (!error) std::filesystem::rename(scratch, path, error);
  if (!error) return {};
  ::unlink(scratch.c_str());
  return fail("cannot write {}: {}", path.string(), error.message());
}

}  // namespace tactile

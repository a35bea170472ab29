#include "agent/directory.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "agent/bytes.hpp"
#include "core/disk.hpp"
#include "haproxy/layout.hpp"

namespace tactile::agent {
namespace {

namespace fs = std::filesystem;
using haproxy::Subject;

constexpr std::string_view kLockPath = "state/agent.lock";
constexpr std::string_view kSealPath = "state/agent.seal";
/// Raise it when the meaning of a Running changes.
constexpr std::uint64_t kSealFormat = 1;

std::uint64_t digest_of(const std::string& path, std::string_view text) {
  return std::hash<std::string>()(fmt::format("{}\n{}", path, std::hash<std::string_view>()(text)));
}

}  // namespace

Result<Directory> Directory::lock(const fs::path& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path lock_path = absolute / kLockPath;
  if (!error) fs::create_directories(lock_path.parent_path(), error);
  if (error) return fail("cannot make {}: {}", path.string(), error.message());
  net::Descriptor lock(::open(lock_path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  if (!lock) return net::fail_system("open", lock_path.native());
  if (::flock(lock.get(), LOCK_EX | LOCK_NB) != 0) {
    if (errno == EWOULDBLOCK) return fail("another agent already works in {}", path.string());
    return net::fail_system("lock", lock_path.native());
  }
  if (auto prepared = haproxy::prepare_directory(absolute); !prepared) return fail(prepared.error());
  return Directory(absolute, std::move(lock));
}

Result<FileDelta> Directory::read() {
  std::vector<std::string> paths;
  std::error_code error;
  if (fs::exists(path_ / kConfigPath, error)) paths.emplace_back(kConfigPath);
  for (const std::string_view folder : haproxy::kOutputFolders) {
    for (fs::recursive_directory_iterator entry(path_ / folder, error); !error && entry != fs::end(entry);
         entry.increment(error)) {
      if (entry->is_regular_file(error)) paths.push_back(entry->path().lexically_relative(path_));
    }
    if (error) return fail("cannot list {}: {}", (path_ / folder).string(), error.message());
  }
  FileDelta files;
  for (const std::string& path : paths) {
    auto text = read_file(path_ / path);
    if (!text) return fail(text.error());
    on_disk_[path] = {digest_of(path, *text), modified(path)};
    files[path].chunks[""] = std::move(*text);
  }
  return files;
}

void Directory::outdate(const FileDelta& delta) {
  for (const auto& [path, edit] : delta) outdated_.insert(path);
}

fs::file_time_type Directory::modified(const std::string& path) const {
  std::error_code missing;
  return fs::last_write_time(path_ / path, missing);
}

bool Directory::outdate_tampered() {
  bool any = false;
  for (const auto& [path, file] : on_disk_) {
    if (modified(path) != file.modified) any |= outdated_.insert(path).second;
  }
  return any;
}

Result<> Directory::write(const FileSet& files) {
  // haproxy.cfg follows the files that it names, and comes before the removal of those that it no longer
  // does.
  const auto turn_of = [&](const std::string& path) {
    return files.files().contains(path) ? (path == kConfigPath ? 1 : 0) : 2;
  };
  for (int turn = 0; turn <= 2; ++turn) {
    // Backwards, so that a crt-list follows its certificates.
    for (const std::string& path : std::vector(outdated_.rbegin(), outdated_.rend())) {
      if (turn_of(path) != turn) continue;
      if (turn < 2) {
        const std::string text = files.text(path);
        if (auto written = haproxy::write_output(path_, path, text); !written) return written;
        on_disk_[path] = {digest_of(path, text), modified(path)};
      } else if (on_disk_.contains(path)) {
        if (::unlink((path_ / path).c_str()) != 0 && errno != ENOENT) return net::fail_system("remove", path);
        on_disk_.erase(path);
      }
      outdated_.erase(path);
    }
  }
  return {};
}

std::uint64_t Directory::digest() const {
  std::uint64_t sum = 0;
  for (const auto& [path, file] : on_disk_) sum += file.digest;
  return sum;
}

Result<> Directory::seal(int worker, const haproxy::Running& running) {
  std::string bytes;
  put(bytes, kSealFormat);
  put(bytes, worker);
  put(bytes, digest());
  put(bytes, running.size());
  for (const auto& [subject, note] : running) {
    put(bytes, static_cast<std::uint64_t>(subject.kind));
    put(bytes, subject.owner);
    put(bytes, subject.name);
    put(bytes, note.text);
    put(bytes, note.numbers.size());
    for (const int number : note.numbers) put(bytes, number);
  }
  may_be_sealed_ = true;
  return write_file(path_ / kSealPath, bytes, true);
}

Result<> Directory::break_seal() {
  if (may_be_sealed_ && ::unlink((path_ / kSealPath).c_str()) != 0 && errno != ENOENT) {
    return net::fail_system("remove", kSealPath);
  }
  may_be_sealed_ = false;
  return {};
}

std::optional<haproxy::Running> Directory::read_seal(int worker) const {
  const auto bytes = read_file(path_ / kSealPath);
  if (!bytes) return std::nullopt;
  Reader reader(*bytes);
  if (reader.number() != kSealFormat || std::cmp_not_equal(reader.number(), worker) ||
      reader.number() != digest()) {
    return std::nullopt;
  }
  haproxy::Running running;
  for (std::uint64_t left = reader.count(); left > 0; --left) {
    const auto kind = reader.number(static_cast<std::uint64_t>(Subject::Kind::line_numbers));
    haproxy::Note& note =
        running[{static_cast<Subject::Kind>(kind), std::string(reader.text()), std::string(reader.text())}];
    note.text = reader.text();
    note.numbers.resize(reader.count());
    for (int& number : note.numbers) number = static_cast<int>(reader.number(INT_MAX));
  }
  return reader.complete() ? std::optional(std::move(running)) : std::nullopt;
}

}  // namespace tactile::agent

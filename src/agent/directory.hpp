#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/file_delta.hpp"
#include "core/result.hpp"
#include "haproxy/running.hpp"
#include "net/unix_socket.hpp"

namespace tactile::agent {

/// HAProxy's working directory, held by one agent at a time.
///
/// A seal is a file which says that a certain worker's state equals the files on disk. It lets the
/// next agent take over without a reload, so it must be broken before that state changes.
class Directory {
 public:
  static Result<Directory> lock(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// The output files that are there, each as one chunk.
  Result<FileDelta> read();

  /// Notes that the files which `delta` names may differ on disk.
  void outdate(const FileDelta& delta);
  /// The same for those that something else has changed or removed. Returns whether there were any.
  bool outdate_tampered();
  /// Writes or removes those files.
  Result<> write(const FileSet& files);

  /// Call it after `write`.
  Result<> seal(int worker, const haproxy::Running& running);
  Result<> break_seal();
  /// What `seal` was given, if it was for this worker and the files that `read` found.
  [[nodiscard]] std::optional<haproxy::Running> read_seal(int worker) const;

 private:
  struct OnDisk {
    std::uint64_t digest = 0;
    std::filesystem::file_time_type modified;
  };

  Directory(std::filesystem::path path, net::Descriptor lock)
      : path_(std::move(path)), lock_(std::move(lock)) {}
  [[nodiscard]] std::uint64_t digest() const;
  [[nodiscard]] std::filesystem::file_time_type modified(const std::string& path) const;

  std::filesystem::path path_;
  net::Descriptor lock_;
  std::map<std::string, OnDisk> on_disk_;
  std::set<std::string> outdated_;
  bool may_be_sealed_ = true;
};

}  // namespace tactile::agent

#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/shared_text.hpp"

namespace tactile {

/// Paths are relative to HAProxy's working directory, so the output is the same everywhere.
inline constexpr std::string_view kConfigPath = "haproxy.cfg";
inline constexpr std::string_view kMapsFolder = "maps/";
inline constexpr std::string_view kFilesFolder = "files/";
inline constexpr std::string_view kCertificatesFolder = "ssl/";

/// An edit to one file. A file is its chunks joined in the byte order of their keys.
///
/// Keys are opaque binary strings. A chunk holds whole lines; only a file's last chunk may lack
/// the final newline. Text may move to another key without any change of meaning.
struct FileEdit {
  /// Drops the file, with all its chunks, before `chunks` apply.
  bool reset = false;
  /// Whether the file exists afterwards. It may exist with no chunks.
  bool exists = true;
  /// The new text by key; none removes the chunk, if it is there.
  std::map<SharedText, std::optional<SharedText>, std::less<>> chunks;

  bool operator==(const FileEdit&) const = default;
};

/// Edits by path. A snapshot is the delta from no files at all.
using FileDelta = std::map<std::string, FileEdit, std::less<>>;

/// Makes `earlier` do what applying it and then `later` would.
void merge(FileDelta& earlier, FileDelta later);

/// Files, kept as chunks so that an edit costs what it changes. Copies share the text.
class FileSet {
 public:
  using Chunks = std::map<SharedText, SharedText, std::less<>>;

  void apply(const FileDelta& delta);
  [[nodiscard]] const std::map<std::string, Chunks, std::less<>>& files() const { return files_; }
  /// Empty if there is no such file.
  [[nodiscard]] std::string text(std::string_view path) const;
  [[nodiscard]] FileDelta snapshot() const;

 private:
  std::map<std::string, Chunks, std::less<>> files_;
};

/// A line of output, named in a way that edits elsewhere in its file don't disturb.
struct OutputLine {
  std::string path;
  std::string chunk;
  /// How many lines of the chunk come before it.
  int offset = 0;

  auto operator<=>(const OutputLine&) const = default;
};

}  // namespace tactile

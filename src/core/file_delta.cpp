#include "core/file_delta.hpp"

namespace tactile {

void merge(FileDelta& earlier, FileDelta later) {
  earlier.merge(later);  // Leaves in `later` the paths that both edit.
  for (auto& [path, edit] : later) {
    FileEdit& target = earlier[path];
    if (edit.reset || !edit.exists || !target.exists) {
      target = std::move(edit);
      target.reset = true;
      continue;
    }
    for (auto& [key, text] : edit.chunks) target.chunks[key] = std::move(text);
  }
}

void FileSet::apply(const FileDelta& delta) {
  for (const auto& [path, edit] : delta) {
    if (edit.reset || !edit.exists) files_.erase(path);
    if (!edit.exists) continue;
    Chunks& chunks = files_[path];
    for (const auto& [key, content] : edit.chunks) {
      if (content) {
        chunks.insert_or_assign(chunks.end(), key, *content);
      } else {
        chunks.erase(key);
      }
    }
  }
}

std::string FileSet::text(std::string_view path) const {
  std::string joined;
  if (const auto file = files_.find(path); file != files_.end()) {
    for (const auto& [key, content] : file->second) joined += content.view();
  }
  return joined;
}

FileDelta FileSet::snapshot() const {
  FileDelta delta;
  for (const auto& [path, chunks] : files_) {
    delta[path] = {.reset = true, .chunks = {chunks.begin(), chunks.end()}};
  }
  return delta;
}

}  // namespace tactile

#include "haproxy/model.hpp"

#include <fmt/core.h>

#include "core/pem.hpp"

namespace tactile::haproxy {
namespace {

void set_membership(std::set<std::string>& set, const std::string& path, bool member) {
  if (member) {
    set.insert(path);
  } else {
    set.erase(path);
  }
}

}  // namespace

const FileSet::Chunks& Model::chunks(std::string_view path) const {
  static const FileSet::Chunks kNone;
  const auto file = files_.files().find(path);
  return file == files_.files().end() ? kNone : file->second;
}

/// Leaves in `edit` exactly the chunks that change, and returns whether the file does.
bool Model::reduce(const std::string& path, FileEdit& edit) const {
  const FileSet::Chunks& present = chunks(path);
  if (!edit.exists) edit.chunks.clear();
  if (std::exchange(edit.reset, false) || !edit.exists) {
    for (const auto& [key, text] : present) edit.chunks.try_emplace(key);
  }
  for (auto chunk = edit.chunks.begin(); chunk != edit.chunks.end();) {
    auto& [key, text] = *chunk;
    if (text && text->empty()) text.reset();
    const auto old = present.find(key);
    chunk =
        (old == present.end() ? !text : text == old->second) ? edit.chunks.erase(chunk) : std::next(chunk);
  }
  return !edit.chunks.empty() || edit.exists != exists(path);
}

void Model::record_undo(const std::string& path, const FileEdit& edit) {
  FileEdit& undo = undo_.try_emplace(path, FileEdit{.exists = exists(path)}).first->second;
  if (!undo.exists) return;
  const FileSet::Chunks& present = chunks(path);
  for (const auto& [key, text] : edit.chunks) {
    const auto [kept, first] = undo.chunks.try_emplace(key);
    if (const auto old = present.find(key); first && old != present.end()) kept->second = old->second;
  }
}

template <typename Edit>
void Model::edit_list(ListIndex& list, const Edit& edit) {
  bytes_parsed_ -= list.bytes_parsed();
  edit(list);
  bytes_parsed_ += list.bytes_parsed();
}

Model::Applied Model::apply(FileDelta delta) {
  Applied applied;
  std::set<std::string> touched;
  while (!delta.empty()) {
    // One file at a time, so that a snapshot is never held twice over.
    FileDelta single;
    auto& [path, edit] = *single.insert(delta.extract(delta.begin())).position;
    if (!reduce(path, edit)) continue;
    applied.changed = true;
    record_undo(path, edit);
    if (path == kConfigPath) {
      const FileSet::Chunks& present = chunks(path);
      for (const auto& [key, text] : edit.chunks) {
        if (const auto old = present.find(key); old != present.end()) config_.remove(*old);
      }
      files_.apply(single);
      applied.servers = config_.add(chunks(path), edit);
      continue;
    }
    if (const auto list = lists_.find(path); list == lists_.end()) {
      files_.apply(single);
    } else {
      edit_list(list->second, [&](ListIndex& index) {
        index.remove(chunks(path), edit);
        files_.apply(single);
        index.add(chunks(path), edit);
      });
    }
    checked_pairs_.erase(path);
    touched.insert(path);
    // It may be what makes a folder or a bundle of certificates exist.
    for (const auto whole : {folder_of(path), certificate_beside(path)}) {
      if (uses_.of(whole) != 0) touched.emplace(whole);
    }
  }
  touched.merge(uses_.take_touched());
  // Reading a file as a crt-list touches the certificates that it names.
  for (; !touched.empty(); touched = uses_.take_touched()) {
    for (const std::string& path : touched) review(path);
  }
  return applied;
}

void Model::review(const std::string& path) {
  const Uses uses = uses_.of(path);
  const ListIndex::Kind kind = ListIndex::kind_for(uses);
  if (path != kConfigPath && (kind != ListIndex::Kind::none || lists_.contains(path))) {
    ListIndex& list = lists_.try_emplace(path, path, uses_).first->second;
    edit_list(list, [&](ListIndex& index) { index.set_kind(kind, chunks(path)); });
    Faults faults;
    list.report(chunks(path), faults);
    set_membership(faulty_lists_, path, !faults.empty());
  }
  const bool is_group = (uses & (use::kCertificate | use::kAuthority)) != 0 &&
                        (!contains(path, "/") || has_path_starting(files_, path + '/') ||
                         exists(path + ".rsa") || exists(path + ".ecdsa"));
  set_membership(missing_, path, (uses & use::kRequired) != 0 && !exists(path) && !is_group);
  if (key_pairs_ == KeyPairs::trust) return;

  review_key_pair(path);
  if (const std::string_view certificate = certificate_beside(path); !certificate.empty()) {
    review_key_pair(std::string(certificate));
  }
  const bool holds_pairs = (uses & use::kCertificate) != 0 && !exists(path);
  if (holds_pairs != pair_folders_.contains(path)) {
    set_membership(pair_folders_, path, holds_pairs);
    for (auto file = files_.files().lower_bound(path + '/');
         file != files_.files().end() && file->first.starts_with(path + '/'); ++file) {
      review_key_pair(file->first);
    }
  }
}

bool Model::is_key_pair(std::string_view path) const {
  if ((uses_.of(path) & use::kCertificate) != 0) return true;
  return (uses_.of(folder_of(path)) & use::kCertificate) != 0 && certificate_beside(path).empty() &&
         !path.substr(folder_of(path).size()).starts_with("/.");
}

void Model::review_key_pair(const std::string& path) {
  const bool whole = exists(path) && is_key_pair(path) && !exists(path + ".key");
  if (whole && !checked_pairs_.insert(path).second) return;
  bad_pairs_.erase(path);
  if (!whole) {
    checked_pairs_.erase(path);
    return;
  }
  const std::string text = files_.text(path);
  bytes_parsed_ += text.size();
  if (const auto pair = check_key_pair(text); !pair) bad_pairs_.emplace(path, pair.error().message);
}

void Model::commit() {
  const auto commit_list = [&](const std::string& path) {
    const auto list = lists_.find(path);
    if (list == lists_.end()) return;
    list->second.commit();
    if (list->second.kind() == ListIndex::Kind::none) lists_.erase(list);
  };
  for (const auto& [path, edit] : undo_) commit_list(path);
  for (const auto& [path, uses] : uses_.changed()) commit_list(path);
  undo_.clear();
  uses_.commit();
  config_.commit();
}

void Model::revert() {
  apply(undo_);
  commit();
}

Faults Model::faults() const {
  Faults faults;
  if (!exists(kConfigPath)) faults.push_back({.message = "there is no haproxy.cfg"});
  config_.report(faults);
  for (const std::string& path : faulty_lists_) lists_.at(path).report(chunks(path), faults);
  for (const std::string& path : missing_) {
    for (const auto& [file, place] : uses_.requiring(path)) {
      faults.push_back({place.in(file), fmt::format("there is no file '{}'", path)});
    }
  }
  // With these settings, the key may be in a file of another name.
  if (uses_.of(kUnnamedCertificates) == 0) {
    for (const auto& [path, message] : bad_pairs_) {
      const FileSet::Chunks& text = chunks(path);
      faults.push_back({{path, text.empty() ? "" : std::string(text.begin()->first)}, message});
    }
  }
  std::ranges::sort(faults, std::less<>());
  return faults;
}

FileDelta Model::changes() const {
  FileDelta delta;
  for (const auto& [path, undo] : undo_) {
    const FileSet::Chunks& present = chunks(path);
    FileEdit edit{.reset = !undo.exists, .exists = exists(path)};
    if (edit.reset) edit.chunks = {present.begin(), present.end()};
    for (const auto& [key, old] : undo.chunks) {
      const auto now = present.find(key);
      if (now == present.end() && old && edit.exists) edit.chunks[key];
      if (now != present.end() && old != now->second) edit.chunks[key] = now->second;
    }
    if (!edit.chunks.empty() || edit.exists != undo.exists) delta.emplace(path, std::move(edit));
  }
  return delta;
}

bool Model::existed(std::string_view path) const {
  const auto undo = undo_.find(path);
  return undo == undo_.end() ? exists(path) : undo->second.exists;
}

FileSet Model::files_before() const {
  FileSet files = files_;
  files.apply(undo_);
  return files;
}

std::string Model::text_before(std::string_view path) const {
  const FileSet::Chunks& present = chunks(path);
  FileSet file;
  file.apply({{std::string(path), {.chunks = {present.begin(), present.end()}}}});
  if (const auto undo = undo_.find(path); undo != undo_.end()) file.apply({*undo});
  return file.text(path);
}

}  // namespace tactile::haproxy

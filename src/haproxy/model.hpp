#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "core/file_delta.hpp"
#include "haproxy/config_index.hpp"
#include "haproxy/fault.hpp"
#include "haproxy/file_uses.hpp"
#include "haproxy/list_index.hpp"

namespace tactile::haproxy {

/// Phase 1: HAProxy's files, parsed as they change. It holds the text once, and what the parts that
/// changed were at the last `commit`; the planner compares the two. One thread at a time.
class Model {
 public:
  /// Checking a key pair costs far more than the rest, and one check along the way is enough.
  enum class KeyPairs : bool { trust, check };

  explicit Model(KeyPairs key_pairs = KeyPairs::check) : key_pairs_(key_pairs) {}
  Model(const Model&) = delete;

  struct Applied {
    /// False if the delta only repeated what was there.
    bool changed = false;
    /// The servers whose lines it touched.
    std::set<ServerId> servers;
  };
  Applied apply(FileDelta delta);
  /// Makes the present text the one that later changes are compared with.
  void commit();
  /// Goes back to the text of the last commit.
  void revert();

  /// A function of the present text alone, in order. It costs what the faults cost.
  [[nodiscard]] Faults faults() const;
  /// The delta from the last commit to now, and the one back.
  [[nodiscard]] FileDelta changes() const;
  [[nodiscard]] const FileDelta& undo() const { return undo_; }
  /// As of the last commit.
  [[nodiscard]] bool existed(std::string_view path) const;
  [[nodiscard]] FileSet files_before() const;
  [[nodiscard]] std::string text_before(std::string_view path) const;

  [[nodiscard]] const FileSet& files() const { return files_; }
  [[nodiscard]] bool exists(std::string_view path) const { return files_.files().contains(path); }
  /// None if there is no such file.
  [[nodiscard]] const FileSet::Chunks& chunks(std::string_view path) const;
  [[nodiscard]] const ConfigIndex& config() const { return config_; }
  [[nodiscard]] const FileUses& uses() const { return uses_; }
  /// The maps, pattern files and crt-lists that the configuration names, by path.
  [[nodiscard]] const std::map<std::string, ListIndex, std::less<>>& lists() const { return lists_; }
  /// Whether HAProxy loads the file as a key pair, by its name or for being in a folder of them.
  [[nodiscard]] bool is_key_pair(std::string_view path) const;
  [[nodiscard]] std::uint64_t bytes_parsed() const { return bytes_parsed_ + config_.bytes_parsed(); }

 private:
  bool reduce(const std::string& path, FileEdit& edit) const;
  void record_undo(const std::string& path, const FileEdit& edit);
  void review(const std::string& path);
  void review_key_pair(const std::string& path);
  template <typename Edit>
  void edit_list(ListIndex& list, const Edit& edit);

  KeyPairs key_pairs_;
  FileSet files_;
  FileUses uses_;
  ConfigIndex config_{uses_};
  std::map<std::string, ListIndex, std::less<>> lists_;
  FileDelta undo_;

  /// Paths that a line requires and that aren't there.
  std::set<std::string> missing_;
  std::set<std::string> faulty_lists_;
  std::map<std::string, std::string> bad_pairs_;
  std::set<std::string> pair_folders_;
  /// Key pairs that were checked since they last changed.
  std::set<std::string> checked_pairs_;
  std::uint64_t bytes_parsed_ = 0;
};

}  // namespace tactile::haproxy

#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "haproxy/fault.hpp"
#include "haproxy/file_uses.hpp"

namespace tactile::haproxy {

/// The entries of a map, a pattern file or a crt-list, by key. In the last two, the whole line is the key.
class ListIndex {
 public:
  enum class Kind : std::uint8_t { none, map, ordered_map, patterns, crt_list };

  /// What the lines with one key come to. The first of them wins.
  struct Entry {
    int copies = 0;
    std::string value;
    /// Where order matters, the key of the entry before.
    std::string follows;

    bool operator==(const Entry&) const = default;
  };

  /// Of a file that is used in these ways.
  static Kind kind_for(Uses uses);

  ListIndex(std::string path, FileUses& uses) : path_(std::move(path)), uses_(uses) {}
  ListIndex(const ListIndex&) = delete;

  /// An edit is `remove` before the file's chunks change, then `add`.
  void remove(const FileSet::Chunks& chunks, const FileEdit& edit);
  void add(const FileSet::Chunks& chunks, const FileEdit& edit);
  /// Reads the file afresh as another kind.
  void set_kind(Kind kind, const FileSet::Chunks& chunks);
  void commit();

  void report(const FileSet::Chunks& chunks, Faults& faults) const;
  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] Kind kind_before() const { return kind_before_; }
  /// What the entries touched since the last commit were then. They may be the same now.
  [[nodiscard]] const std::map<std::string, Entry>& before() const { return before_; }
  [[nodiscard]] Entry entry(const std::string& key) const;
  [[nodiscard]] std::size_t key_count() const;
  /// Where order matters, each key once, in order.
  [[nodiscard]] std::vector<std::string> keys_in_order() const;
  [[nodiscard]] bool first_key_changed() const { return first_key() != first_key_before_; }
  /// The key that a line holds; empty if none.
  [[nodiscard]] std::string key_of(std::string_view line) const;
  /// Whether a value may have `token` among its tokens.
  [[nodiscard]] bool may_hold(std::string_view token) const;
  /// Whether one of the crt-list line's names is also bound to another certificate, or other options.
  [[nodiscard]] bool is_contested(std::string_view key) const;
  [[nodiscard]] bool has_contested_line(const std::string& certificate) const;
  [[nodiscard]] std::uint64_t bytes_parsed() const { return bytes_parsed_; }

 private:
  using Row = std::pair<std::string, Place>;

  [[nodiscard]] bool is_ordered() const { return kind_ == Kind::ordered_map || kind_ == Kind::crt_list; }
  [[nodiscard]] const Row* winner(const std::string& key) const;
  [[nodiscard]] std::string first_key() const { return order_.empty() ? "" : order_.begin()->second->first; }
  [[nodiscard]] std::string_view line_fault(Place place, std::string_view key) const;
  void remember(std::string_view text);
  /// `step` is 1 to add the chunk's lines and -1 to remove them.
  void link(const Chunk& chunk, int step);
  void link_binding(const std::string& key, Place place, int step);

  std::string path_;
  FileUses& uses_;
  Kind kind_ = Kind::none;
  std::set<Row> rows_;
  std::map<Place, const Row*> order_;
  /// The copies beyond the first.
  std::map<std::string, int> duplicates_;
  /// How often each token occurs in the values, by its hash.
  boost::unordered_flat_map<std::size_t, int> value_tokens_;
  /// How many lines bind a server name to a certificate with its options.
  std::map<std::pair<std::string, std::string>, int> bindings_;
  std::map<Place, std::string_view> faults_;
  std::set<Place> unterminated_;

  Kind kind_before_ = Kind::none;
  std::string first_key_before_;
  std::map<std::string, Entry> before_;
  std::uint64_t bytes_parsed_ = 0;
};

/// The parts of a crt-list line.
struct Binding {
  explicit Binding(std::string_view line);

  std::string_view certificate;
  /// Between the brackets.
  std::string_view options;
  std::vector<std::string_view> names;
};

}  // namespace tactile::haproxy

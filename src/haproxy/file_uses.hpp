#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "haproxy/text.hpp"

namespace tactile::haproxy {

/// How HAProxy reads a file: a set of the bits in `use`.
using Uses = std::uint16_t;

namespace use {
/// A map in which the key alone picks the entry.
inline constexpr Uses kMap = 1 << 0;
/// A map in which the first entry to match wins.
inline constexpr Uses kOrderedMap = 1 << 1;
/// An ACL's `-f`.
inline constexpr Uses kPatterns = 1 << 2;
inline constexpr Uses kCrtList = 1 << 3;
/// A key pair, or a folder of them.
inline constexpr Uses kCertificate = 1 << 4;
inline constexpr Uses kAuthority = 1 << 5;
/// In a way that only a reload renews.
inline constexpr Uses kOther = 1 << 6;
/// Only HAProxy can tell whether its entries are valid.
inline constexpr Uses kUnchecked = 1 << 7;
/// Its first certificate answers unknown names.
inline constexpr Uses kFallback = 1 << 8;
/// HAProxy won't start without it.
inline constexpr Uses kRequired = 1 << 9;
/// An authority by which clients are verified.
inline constexpr Uses kForClients = 1 << 10;

inline constexpr Uses kAnyMap = kMap | kOrderedMap;
}  // namespace use

/// Not paths: they have a use when HAProxy may read files that the text doesn't name, or by other names.
inline constexpr std::string_view kUnnamedFiles = "*files";
inline constexpr std::string_view kUnnamedCertificates = "*certificates";

struct Mention {
  std::string path;
  Uses uses;
};

/// The output files and folders that a line of the configuration names, in its order.
std::vector<Mention> mentions_in(const Words& words);

/// The folder of a file, as a mention spells it.
inline std::string_view folder_of(std::string_view path) { return path.substr(0, path.rfind('/')); }
/// If HAProxy would load `path` along with a certificate, such as "a.pem.key", that one's path; else empty.
std::string_view certificate_beside(std::string_view path);
bool has_path_starting(const FileSet& files, std::string_view prefix);

/// Which lines name which files.
class FileUses {
 public:
  /// A line, and the path of its file.
  using Site = std::pair<std::string_view, Place>;

  void add(const Mention& mention, Site site);
  void remove(const Mention& mention, Site site);
  void commit() { before_.clear(); }

  [[nodiscard]] Uses of(std::string_view path) const;
  /// As of the last commit.
  [[nodiscard]] Uses before(std::string_view path) const;
  /// The paths whose mentions have changed since the last commit.
  [[nodiscard]] const std::map<std::string, Uses, std::less<>>& changed() const { return before_; }
  /// Those since the last call.
  std::set<std::string> take_touched() { return std::exchange(touched_, {}); }
  [[nodiscard]] std::set<Site> requiring(std::string_view path) const;

 private:
  void touch(const std::string& path);

  std::map<std::string, std::map<Uses, std::set<Site>>, std::less<>> sites_;
  std::map<std::string, Uses, std::less<>> before_;
  std::set<std::string> touched_;
};

}  // namespace tactile::haproxy

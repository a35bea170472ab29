#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/file_delta.hpp"
#include "core/result.hpp"
#include "core/value.hpp"
#include "haproxy/layout.hpp"

namespace tactile::cli {

/// Keeps the data of some Secrets out of what is printed. It goes by their text, since `safe` hides an
/// origin.
class Mask {
 public:
  explicit Mask(const std::vector<Value>& secrets);
  [[nodiscard]] std::string over(std::string_view text) const;

 private:
  void add_strings(const Value& document);
  void add(std::string_view part);

  /// By their first bytes.
  std::unordered_map<std::string, std::set<std::string>> parts_;
};

using haproxy::is_secret;

/// haproxy.cfg, the maps, the other files and the certificates, each under a heading.
/// Of a secret file there is only the heading.
std::string describe_files(const FileSet& files);

/// Secret files are readable by their owner alone.
Result<> write_files(const FileSet& files, const std::filesystem::path& folder);

}  // namespace tactile::cli

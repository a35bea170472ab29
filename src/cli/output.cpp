#include "cli/output.hpp"

#include <algorithm>

#include "core/disk.hpp"
#include "core/encoding.hpp"
#include "core/json.hpp"
#include "haproxy/text.hpp"

namespace tactile::cli {
namespace {

/// A shorter text may be part of any word.
constexpr std::size_t kShortestSecret = 6;

}  // namespace

Mask::Mask(const std::vector<Value>& secrets) {
  for (const Value& secret : secrets) {
    for (const Value& encoded : secret["data"].values()) {
      const std::string value = base64_decode(encoded.as_string()).value_or("");
      add(encoded.as_string());
      // A certificate is public, and a file with a key in it is hidden whole.
      if (value.find("-----BEGIN ") != std::string::npos) continue;
      add_strings(parse_json(value).value_or(Value()));
      for (const std::string_view line : haproxy::split(value, "\r\n")) {
        add(line);
        // As in "user:hash".
        add(line.substr(line.find_first_of(":=") + 1));
      }
    }
  }
}

void Mask::add_strings(const Value& document) {
  add(document.as_string());
  for (const Value& child : document.children()) add_strings(child);
}

void Mask::add(std::string_view part) {
  if (part.size() >= kShortestSecret) parts_[std::string(part.substr(0, kShortestSecret))].emplace(part);
}

std::string Mask::over(std::string_view text) const {
  if (parts_.empty()) return std::string(text);
  std::string masked;
  while (!text.empty()) {
    std::size_t longest = 0;
    if (const auto alike = parts_.find(std::string(text.substr(0, kShortestSecret))); alike != parts_.end()) {
      // Of the parts that the text starts with, the longest sorts last.
      const auto found =
          std::ranges::find_if(alike->second.rbegin(), alike->second.rend(),
                               [&](const std::string& part) { return text.starts_with(part); });
      if (found != alike->second.rend()) longest = found->size();
    }
    masked += longest == 0 ? text.substr(0, 1) : "<secret>";
    text.remove_prefix(std::max<std::size_t>(longest, 1));
  }
  return masked;
}

std::string describe_files(const FileSet& files) {
  std::string all;
  for (const std::string_view prefix : {kConfigPath, kMapsFolder, kFilesFolder, kCertificatesFolder}) {
    for (const auto& [path, chunks] : files.files()) {
      if (!path.starts_with(prefix)) continue;
      const std::string text = files.text(path);
      if (!all.empty()) all += '\n';
      if (is_secret(path, text)) {
        all += fmt::format("# ==> {} (secret, not shown) <==\n", path);
      } else {
        all += fmt::format("# ==> {} <==\n{}", path, text);
        if (!all.ends_with('\n')) all += '\n';
      }
    }
  }
  return all;
}

Result<> write_files(const FileSet& files, const std::filesystem::path& folder) {
  for (const auto& [path, chunks] : files.files()) {
    const std::string text = files.text(path);
    if (auto written = write_file(folder / path, text, is_secret(path, text)); !written) return written;
  }
  return {};
}

}  // namespace tactile::cli

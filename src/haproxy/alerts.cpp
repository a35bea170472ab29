#include "haproxy/alerts.hpp"

#include "haproxy/text.hpp"

namespace tactile::haproxy {
namespace {

constexpr std::size_t kMaxAlerts = 100;

std::optional<OutputLine> line_of(const FileSet& files, std::string_view path, int number) {
  const auto file = files.files().find(path);
  if (file == files.files().end() || number < 1) return std::nullopt;
  for (const auto& [key, chunk] : file->second) {
    const std::string_view text = chunk;
    const auto lines = std::ranges::count(text, '\n') + (text.empty() || text.ends_with('\n') ? 0 : 1);
    if (number <= lines) return OutputLine{file->first, std::string(key), number - 1};
    number -= static_cast<int>(lines);
  }
  return std::nullopt;
}

std::optional<OutputLine> header_of(const FileSet& files, std::string_view proxy) {
  std::optional<OutputLine> found;
  for (const Chunk& chunk : files.files().find(kConfigPath)->second) {
    if (!contains(chunk.second, proxy)) continue;
    for_each_line(chunk, [&](Place place) {
      const Words words = split_config_line(place.text()).words;
      if (word_at(words, 1) == proxy && one_of(words[0], {"backend", "frontend", "listen"})) {
        found = place.in(kConfigPath);
      }
    });
  }
  return found;
}

/// An alert names the configuration's line first, and then that of a file which the line loads.
Fault locate_one(const FileSet& files, const std::string& alert) {
  std::optional<OutputLine> line;
  std::optional<OutputLine> proxy;
  std::optional<OutputLine> certificate;
  const auto words = split(alert, " []'(),");
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::optional<OutputLine> named;
    if (const auto parts = split(words[i], ":"); parts.size() == 2) {
      named = line_of(files, parts[0], to_number(parts[1]).value_or(0));
    } else if (words[i] == "line" && i + 4 < words.size() && words[i + 3] == "file") {
      named = line_of(files, words[i + 4], to_number(words[i + 1]).value_or(0));
    }
    if (named && (!line || named->path != line->path)) line = named;
    if (!line && !proxy && i > 0 && one_of(words[i - 1], {"Proxy", "proxy", "backend", "frontend"})) {
      proxy = header_of(files, words[i]);
    }
    if (!certificate && words[i].starts_with(kCertificatesFolder)) certificate = line_of(files, words[i], 1);
  }
  return {line.value_or(certificate.value_or(proxy.value_or(OutputLine()))), alert};
}

}  // namespace

std::vector<std::string> alerts_in(std::string_view output) {
  std::vector<std::string> alerts;
  bool in_alert = false;
  for (std::string_view line : split(output, "\n")) {
    if (line.starts_with("   | ")) {
      if (in_alert) alerts.back() += line.substr(4);
      continue;
    }
    in_alert = line.starts_with("[ALERT]") && !contains(line, "Error(s) found in configuration file") &&
               !contains(line, "Fatal errors found in configuration") && alerts.size() < kMaxAlerts;
    if (!in_alert) continue;
    if (contains(line, ") : ")) line = rest_after(line, ") : ");
    alerts.emplace_back(line.starts_with("config : ") ? rest_after(line, " : ") : line);
  }
  return alerts;
}

Faults locate(const FileSet& files, const std::vector<std::string>& alerts) {
  Faults faults;
  faults.reserve(alerts.size());
  for (const std::string& alert : alerts) faults.push_back(locate_one(files, alert));
  return faults;
}

}  // namespace tactile::haproxy

#include "haproxy/checker.hpp"

#include <cstdlib>

#include "haproxy/layout.hpp"
#include "haproxy/runtime.hpp"
#include "haproxy/text.hpp"
#include "net/process.hpp"

namespace tactile::haproxy {
namespace {

std::optional<OutputLine> line_of(const FileSet& files, std::string_view path, int number) {
  const auto file = files.files().find(path);
  if (file == files.files().end() || number < 1) return std::nullopt;
  for (const auto& [key, text] : file->second) {
    const auto lines = std::ranges::count(text, '\n') + (text.empty() || text.ends_with('\n') ? 0 : 1);
    if (number <= lines) return OutputLine{file->first, key, number - 1};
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
Fault locate(const FileSet& files, std::string alert) {
  std::optional<OutputLine> line;
  std::optional<OutputLine> proxy;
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
  }
  return {line.value_or(proxy.value_or(OutputLine())), std::move(alert)};
}

Result<Faults> check_in(const std::filesystem::path& scratch, const std::string& binary, const FileSet& files,
                        std::chrono::milliseconds timeout) {
  if (auto prepared = prepare_directory(scratch); !prepared) return fail(prepared.error());
  for (const auto& [path, chunks] : files.files()) {
    if (auto written = write_output(scratch, path, files.text(path)); !written) return fail(written.error());
  }
  net::Program program{config_arguments(), scratch};
  // Without -V, a `quiet` in the configuration would hide the alerts.
  program.arguments.insert(program.arguments.begin(), {binary, "-c", "-V"});
  const auto finished = net::run(program, timeout);
  if (!finished) return fail(finished.error());
  Faults faults;
  if (finished->status == 0) return faults;
  for (std::string& alert : alerts_in(finished->output)) faults.push_back(locate(files, std::move(alert)));
  if (faults.empty()) return fail("`{} -c` ended with status {} and no alert", binary, finished->status);
  return faults;
}

}  // namespace

Result<Faults> check(const std::string& binary, const FileSet& files, std::chrono::milliseconds timeout) {
  if (!files.files().contains(kConfigPath)) return Faults{{.message = "there is no haproxy.cfg"}};
  std::error_code error;
  std::string scratch = std::filesystem::temp_directory_path(error) / "tactile-check-XXXXXX";
  if (error) return fail("cannot find the temporary folder: {}", error.message());
  if (::mkdtemp(scratch.data()) == nullptr) return net::fail_system("make", scratch);
  auto faults = check_in(scratch, binary, files, timeout);
  std::filesystem::remove_all(scratch, error);
  return faults;
}

}  // namespace tactile::haproxy

#include "haproxy/checker.hpp"

#include "haproxy/alerts.hpp"
#include "haproxy/layout.hpp"
#include "haproxy/section.hpp"
#include "net/process.hpp"

namespace tactile::haproxy {
namespace {

/// Runs the check in a folder that holds the files.
class Checker {
 public:
  Checker(std::filesystem::path scratch, const std::string& binary, const FileSet& files,
          std::chrono::milliseconds timeout)
      : scratch_(std::move(scratch)), binary_(binary), files_(files), timeout_(timeout) {}

  Result<Faults> run() {
    const auto alerts = ask();
    if (!alerts) return fail(alerts.error());
    Faults faults = locate(files_, *alerts);
    const auto is_placed = [](const Fault& fault) { return !fault.line.path.empty(); };
    if (faults.empty() || std::ranges::any_of(faults, is_placed)) {
      std::erase_if(faults, std::not_fn(is_placed));
      return faults;
    }
    faults.resize(1);
    const auto line = bisect(faults[0].message);
    if (!line) return fail(line.error());
    if (*line == OutputLine() && faults[0].message.ends_with(kSilence)) return fail(Error{faults[0].message});
    faults[0].line = *line;
    return faults;
  }

 private:
  static constexpr std::string_view kSilence = " and no alert";

  Result<Words> ask() const {
    net::Program program{config_arguments(), scratch_};
    // Without -V, a `quiet` in the configuration would hide the alerts.
    program.arguments.insert(program.arguments.begin(), {binary_, "-c", "-V"});
    const auto finished = net::run(program, timeout_);
    if (!finished) return fail(finished.error());
    if (finished->status == 0) return Words();
    Words alerts = alerts_in(finished->output);
    if (alerts.empty())
      alerts.push_back(fmt::format("`{} -c` ended with status {}{}", binary_, finished->status, kSilence));
    return alerts;
  }

  /// The directive with which `alert` first appears, as more and more of them are let in. Headers always
  /// stay, so that references hold. An empty line if the alert needs none.
  Result<OutputLine> bisect(const std::string& alert) const {
    std::vector<std::pair<Place, bool>> lines;
    for (const Chunk& chunk : files_.files().find(kConfigPath)->second) {
      for_each_line(chunk, [&](Place place) {
        const Words words = split_config_line(place.text()).words;
        lines.emplace_back(place, words.empty() || words[0].starts_with('.') || SectionId::of_header(words));
      });
    }
    std::size_t low = 0;
    for (std::size_t high = lines.size(); low < high;) {
      const std::size_t count = (low + high) / 2;
      std::string text;
      for (std::size_t i = 0; i < lines.size(); ++i) {
        text.append(i < count || lines[i].second ? lines[i].first.text() : "") += '\n';
      }
      if (auto written = write_output(scratch_, kConfigPath, text); !written) return fail(written.error());
      const auto alerts = ask();
      if (!alerts) return fail(alerts.error());
      if (has_word(*alerts, alert)) {
        high = count;
      } else {
        low = count + 1;
      }
    }
    return low == 0 ? OutputLine() : lines[low - 1].first.in(kConfigPath);
  }

  std::filesystem::path scratch_;
  const std::string& binary_;
  const FileSet& files_;
  std::chrono::milliseconds timeout_;
};

}  // namespace

Result<Faults> check(const std::string& binary, const FileSet& files, std::chrono::milliseconds timeout) {
  if (!files.files().contains(kConfigPath)) return Faults{{.message = "there is no haproxy.cfg"}};
  const auto scratch = make_scratch_directory(files);
  if (!scratch) return fail(scratch.error());
  auto faults = Checker(*scratch, binary, files, timeout).run();
  std::error_code ignored;
  std::filesystem::remove_all(*scratch, ignored);
  return faults;
}

}  // namespace tactile::haproxy

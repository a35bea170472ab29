#include "agent/fence.hpp"

#include <charconv>

#include "core/disk.hpp"
#include "core/log.hpp"

namespace tactile::agent {

Fence::Fence(const std::filesystem::path& directory) : file_(directory / "state/agent.term") {
  const std::string kept = read_file(file_).value_or("");
  std::from_chars(kept.data(), kept.data() + kept.size(), highest_);
}

Result<> Fence::pass(std::uint64_t term) {
  if (term < highest_) return fail("term {} has been followed by term {}", term, highest_);
  if (std::exchange(highest_, term) == term || file_.empty()) return {};
  // A full disk must not keep the new leader out.
  if (const auto written = write_file(file_, std::to_string(term)); !written) {
    log::warn("cannot keep the leader's term", {{"error", written.error().message}});
  }
  return {};
}

}  // namespace tactile::agent

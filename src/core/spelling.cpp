#include "core/spelling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace tactile {
namespace {

constexpr std::size_t kLongestName = 256;

/// Levenshtein's, without regard to case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const unsigned char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replace = diagonal + (std::tolower(letter) == std::tolower(b[i - 1]) ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replace, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string did_you_mean(std::string_view wrong, std::span<const std::string_view> names) {
  std::string_view best;
  std::size_t limit = std::min(wrong.size(), std::max<std::size_t>(2, wrong.size() / 3) + 1);
  for (const std::string_view name : names) {
    if (name == wrong || std::max(name.size(), wrong.size()) > kLongestName) continue;
    if (const std::size_t distance = edit_distance(wrong, name); distance < limit) {
      best = name;
      limit = distance;
    }
  }
  return best.empty() ? "" : fmt::format("; did you mean '{}'?", best);
}

}  // namespace tactile

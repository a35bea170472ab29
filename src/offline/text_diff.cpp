#include "offline/text_diff.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

namespace tactile::offline {
namespace {

constexpr std::size_t kContext = 3;
/// Bounds the work on texts that are made to be slow. Past it, a stretch counts as replaced whole.
constexpr int kDeepest = 32;

using Lines = std::span<const std::string_view>;

/// The lines [old_begin, old_end) became [new_begin, new_end).
struct Edit {
  std::size_t old_begin;
  std::size_t old_end;
  std::size_t new_begin;
  std::size_t new_end;
};

/// A line's number in the old text, and in the new one.
using Match = std::pair<std::size_t, std::size_t>;

/// Pairs the lines that each side has once. If there are none, the nth copy of a line with its nth copy.
std::vector<Match> candidates(Lines before, Lines after, const Edit& within) {
  struct Copies {
    std::size_t old_count = 0;
    std::size_t paired = 0;
    std::vector<std::size_t> new_lines;
  };
  std::unordered_map<std::string_view, Copies> copies;
  for (std::size_t i = within.old_begin; i < within.old_end; ++i) ++copies[before[i]].old_count;
  for (std::size_t i = within.new_begin; i < within.new_end; ++i) copies[after[i]].new_lines.push_back(i);
  std::vector<Match> unique;
  std::vector<Match> all;
  for (std::size_t i = within.old_begin; i < within.old_end; ++i) {
    Copies& line = copies[before[i]];
    if (line.paired == line.new_lines.size()) continue;
    all.emplace_back(i, line.new_lines[line.paired++]);
    if (line.old_count == 1 && line.new_lines.size() == 1) unique.push_back(all.back());
  }
  return unique.empty() ? all : unique;
}

/// The most of them that are in order on the new side too.
std::vector<Match> longest_run(const std::vector<Match>& matches) {
  std::vector<std::size_t> pile_tops;
  std::vector<std::size_t> previous(matches.size());
  for (std::size_t i = 0; i < matches.size(); ++i) {
    const auto pile = std::ranges::lower_bound(pile_tops, matches[i].second, {},
                                               [&](std::size_t top) { return matches[top].second; });
    if (pile != pile_tops.begin()) previous[i] = *std::prev(pile);
    (pile == pile_tops.end() ? pile_tops.emplace_back() : *pile) = i;
  }
  std::vector<Match> run(pile_tops.size());
  for (std::size_t left = run.size(), at = run.empty() ? 0 : pile_tops.back(); left > 0; at = previous[at])
    run[--left] = matches[at];
  return run;
}

void find_edits(Lines before, Lines after, Edit rest, int depth, std::vector<Edit>& edits) {
  const auto has_both = [&] { return rest.old_begin < rest.old_end && rest.new_begin < rest.new_end; };
  for (; has_both() && before[rest.old_begin] == after[rest.new_begin]; ++rest.new_begin) ++rest.old_begin;
  for (; has_both() && before[rest.old_end - 1] == after[rest.new_end - 1]; --rest.new_end) --rest.old_end;
  if (rest.old_begin == rest.old_end && rest.new_begin == rest.new_end) return;
  const auto anchors =
      has_both() && depth < kDeepest ? longest_run(candidates(before, after, rest)) : std::vector<Match>();
  if (anchors.empty()) return edits.push_back(rest);
  for (const auto& [old_line, new_line] : anchors) {
    find_edits(before, after, {rest.old_begin, old_line, rest.new_begin, new_line}, depth + 1, edits);
    rest.old_begin = old_line + 1;
    rest.new_begin = new_line + 1;
  }
  find_edits(before, after, rest, depth + 1, edits);
}

std::string hunk(Lines before, Lines after, std::span<const Edit> edits) {
  const std::size_t above = std::min(kContext, edits.front().old_begin);
  const std::size_t below = std::min(kContext, before.size() - edits.back().old_end);
  const auto range = [&](std::size_t begin, std::size_t end) {
    const std::size_t count = end - begin + above + below;
    return fmt::format("{},{}", begin - above + (count == 0 ? 0 : 1), count);
  };
  std::string text = fmt::format("@@ -{} +{} @@\n", range(edits.front().old_begin, edits.back().old_end),
                                 range(edits.front().new_begin, edits.back().new_end));
  const auto add = [&](char sign, Lines lines, std::size_t begin, std::size_t end) {
    for (const std::string_view line : lines.subspan(begin, end - begin)) {
      (text += sign) += line;
      if (!line.ends_with('\n')) text += "\n\\ No newline at end of file\n";
    }
  };
  std::size_t next = edits.front().old_begin - above;
  for (const Edit& edit : edits) {
    add(' ', before, std::exchange(next, edit.old_end), edit.old_begin);
    add('-', before, edit.old_begin, edit.old_end);
    add('+', after, edit.new_begin, edit.new_end);
  }
  add(' ', before, next, next + below);
  return text;
}

}  // namespace

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

std::string unified_diff(std::string_view before, std::string_view after) {
  const auto old_lines = lines_of(before);
  const auto new_lines = lines_of(after);
  std::vector<Edit> edits;
  find_edits(old_lines, new_lines, {0, old_lines.size(), 0, new_lines.size()}, 0, edits);
  std::string text;
  for (std::size_t first = 0, end = 1; first < edits.size(); ++end) {
    if (end < edits.size() && edits[end].old_begin - edits[end - 1].old_end <= 2 * kContext) continue;
    text += hunk(old_lines, new_lines, std::span(edits).subspan(first, end - first));
    first = end;
  }
  return text;
}

}  // namespace tactile::offline

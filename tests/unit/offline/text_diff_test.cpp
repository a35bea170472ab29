#include "offline/text_diff.hpp"

#include <random>

#include "core/helpers.hpp"

namespace tactile::offline {
namespace {

TEST(TextDiff, HasHunksWithContext) {
  EXPECT_EQ(unified_diff("a\n", "a\n"), "");
  EXPECT_EQ(unified_diff("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
  EXPECT_EQ(unified_diff("1\n2\n3\n4\n5\n6\n7\n8\n9\n", "x\n2\n3\n4\n5\n6\n7\n8\n9"),
            "@@ -1,4 +1,4 @@\n-1\n+x\n 2\n 3\n 4\n"
            "@@ -6,4 +6,4 @@\n 6\n 7\n 8\n-9\n+9\n\\ No newline at end of file\n");
}

/// Checks the context and the removed lines on the way.
std::string patched(std::string_view before, std::string_view diff) {
  const auto old_lines = lines_of(before);
  std::string text;
  std::size_t next = 0;
  for (const std::string_view line : lines_of(diff)) {
    if (line[0] == '@') {
      for (const std::size_t first = std::stoul(std::string(line.substr(4))); next + 1 < first; ++next)
        text += old_lines.at(next);
      continue;
    }
    if (line[0] != '+') {
      EXPECT_EQ(line.substr(1), old_lines.at(next++));
    }
    if (line[0] != '-') text += line.substr(1);
  }
  for (; next < old_lines.size(); ++next) text += old_lines[next];
  return text;
}

TEST(TextDiff, TurnsOneRandomTextIntoTheOther) {
  std::mt19937 random(1);
  for (int round = 0; round < 1000; ++round) {
    std::string before;
    std::string after;
    for (auto left = random() % 60; left > 0; --left) {
      const std::string line = fmt::format("{}\n", random() % (2 + (round % 50)));
      if (random() % 8 != 0) before += line;
      if (random() % 8 != 0) after += line;
    }
    ASSERT_EQ(patched(before, unified_diff(before, after)), after) << before;
  }
}

TEST(TextDiff, NamesJustTheChangedLinesOfManyAlikeSections) {
  constexpr int kBackends = 20'000;
  std::string before;
  std::string after;
  for (int i = 0; i < kBackends; ++i) {
    before += fmt::format("\nbackend b{}\n  balance first\n  retries 1\n", i);
    after += fmt::format("\nbackend b{}\n  balance first\n  retries 2\n", i);
  }
  const std::string diff = unified_diff(before, after);
  EXPECT_EQ(std::ranges::count_if(lines_of(diff), [](std::string_view line) { return line[0] == '-'; }),
            kBackends);
}

}  // namespace
}  // namespace tactile::offline

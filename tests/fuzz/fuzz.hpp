#pragma once

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

/// Each target defines it.
void fuzz(std::string_view input);

/// A broken promise is a finding, like a crash.
inline void require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "broken: %s\n", promise);
  std::abort();
}

/// For a target that takes several texts. There are `count` at least.
inline std::vector<std::string> split_at_form_feeds(std::string_view input, std::size_t count) {
  auto parts = input | std::views::split('\f') | std::ranges::to<std::vector<std::string>>();
  if (parts.size() < count) parts.resize(count);
  return parts;
}

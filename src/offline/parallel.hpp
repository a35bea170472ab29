#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace tactile::offline {

/// Calls `work` with each number below `count`, on all cores, and returns when all calls have.
inline void in_parallel(std::size_t count, const std::function<void(std::size_t)>& work) {
  constexpr std::size_t kMostThreads = 8;
  const std::size_t threads =
      std::min<std::size_t>({count, std::thread::hardware_concurrency(), kMostThreads});
  std::atomic<std::size_t> next = 0;
  const auto drain = [&] {
    for (std::size_t i = next++; i < count; i = next++) work(i);
  };
  std::vector<std::jthread> helpers;
  for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back(drain);
  drain();
}

}  // namespace tactile::offline

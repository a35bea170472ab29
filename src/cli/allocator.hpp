#pragma once

#include <mimalloc.h>
#include <sys/mman.h>

#include <cstdint>
#include <memory>

namespace tactile::cli {

/// For a long run. Before 2.1, a thread that falls idle keeps the pages that it has just freed, even if it
/// collects.
inline void return_freed_pages() {
#if MI_MALLOC_VERSION < 210
  mi_option_set(mi_option_decommit_delay, 0);
#endif
}

/// Spares a short run most of its page faults. It would add to the memory of a long one.
inline void prefer_large_pages() {
  static constexpr std::size_t kLargePage = std::size_t{2} << 20;
  static constexpr std::size_t kFirstSegment = std::size_t{64} << 20;
  mi_option_enable(mi_option_large_os_pages);
  // That option comes too late for the segment that the allocator mapped before `main`.
  const auto sample = std::make_unique<char>();
  char* inside = sample.get();
  ::madvise(inside - (reinterpret_cast<std::uintptr_t>(inside) % kLargePage), kFirstSegment, MADV_HUGEPAGE);
}

}  // namespace tactile::cli

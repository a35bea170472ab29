#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

#include "core/value.hpp"

namespace tactile::render {

/// Brings a few values into the processor's cache, level by level. A template would wait for each part in
/// turn.
class Prefetch {
 public:
  void add(const Value& value) {
    if (size_ < parts_.size()) parts_[size_++] = &value;
  }

  void run() {
    for (std::size_t level = 0; level < size_;) {
      const std::size_t end = size_;
      // No branch waits for these reads, so they overlap.
      for (std::size_t i = level; i < end; ++i) __builtin_prefetch(parts_[i]->children().data());
      for (; level < end; ++level) {
        for (const Value& child :
             parts_[level]->children().first(std::min(kMostChildren, parts_[level]->children().size()))) {
          if (child.is_map() || child.is_list()) add(child);
        }
      }
    }
  }

 private:
  static constexpr std::size_t kMostChildren = 8;
  std::array<const Value*, 256> parts_;
  std::size_t size_ = 0;
};

}  // namespace tactile::render

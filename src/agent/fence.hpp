#pragma once

#include <cstdint>
#include <filesystem>

#include "core/result.hpp"

namespace tactile::agent {

/// Keeps a former leader out: remembers the highest term, and refuses those below it.
class Fence {
 public:
  /// In memory only.
  Fence() = default;
  /// Also in HAProxy's working directory, for the next agent there.
  explicit Fence(const std::filesystem::path& directory);

  Result<> pass(std::uint64_t term);

 private:
  std::filesystem::path file_;
  std::uint64_t highest_ = 0;
};

}  // namespace tactile::agent

#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <string>

#include "core/value.hpp"

namespace tactile::jinja {

/// Thrown while a template runs. The Machine knows the place, so the message needn't.
struct Failure {
  std::string message;
  /// The source of the offending value.
  Origin culprit = kAuthor;
};

template <typename... Args>
[[noreturn]] void raise(fmt::format_string<Args...> message, Args&&... args) {
  throw Failure{fmt::format(message, std::forward<Args>(args)...)};
}

/// Numbers a loop or a filter within its Program.
using Site = std::uint32_t;

/// Thrown when `site` turns out not to work item by item. The host notes that and starts over.
struct RunWhole {
  Site site;
  const char* because = "a list, mapping or namespace that it uses is edited inside or after it";
};

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
/// A fuzzer then reaches the limits in milliseconds.
inline constexpr std::size_t kShrink = 1000;
#else
inline constexpr std::size_t kShrink = 1;
#endif

inline constexpr std::size_t kMaxNesting = 100;
/// The level on which an editable value starts. Edits have the levels below it, and literals as many above.
inline constexpr std::uint32_t kMaxValueNesting = 300;
inline constexpr std::size_t kMaxCallDepth = 50;
inline constexpr std::uint64_t kMaxStepsPerRun = 50'000'000 / kShrink;
/// Work on long strings counts as one step per this many bytes.
inline constexpr std::size_t kBytesPerStep = 32;
inline constexpr std::size_t kMaxTextBytes = (std::size_t{256} << 20) / kShrink;
inline constexpr std::size_t kMaxListItems = 5'000'000 / kShrink;

}  // namespace tactile::jinja

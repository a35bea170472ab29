#pragma once

#include <string>
#include <string_view>

#include "core/result.hpp"

namespace tactile::haproxy {

struct Version {
  int major = 0;
  int minor = 0;
  int patch = 0;

  /// Reads the start of a text such as "3.4.7-1" or "3.5-dev2".
  static Result<Version> parse(std::string_view text);
  /// Runs `binary -v`. A version before 3.0 is an error.
  static Result<Version> detect(const std::string& binary);

  /// Such as "3.4.7".
  [[nodiscard]] std::string to_string() const;
  [[nodiscard]] bool has_runtime_backends() const { return *this >= Version{3, 4}; }
  auto operator<=>(const Version&) const = default;
};

/// What templates are rendered for where there is no HAProxy to ask.
inline constexpr Version kAssumedVersion{3, 4, 0};

}  // namespace tactile::haproxy

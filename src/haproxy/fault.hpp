#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/file_delta.hpp"

namespace tactile::haproxy {

/// Why HAProxy would refuse or misread some text.
struct Fault {
  /// Its path is empty if HAProxy named no line.
  OutputLine line;
  std::string message;
  /// In a clash, the earlier of the two lines.
  std::optional<OutputLine> other;

  auto operator<=>(const Fault&) const = default;
};

using Faults = std::vector<Fault>;

}  // namespace tactile::haproxy

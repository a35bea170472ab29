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

/// A fault with the text of its line, so that it can be told whether it holds for another version of the
/// files.
struct Refusal {
  OutputLine line;
  /// Of the chunk.
  std::string digest;
  /// Empty for a certificate, of which no line tells it from another.
  std::string text;
  std::string message;

  /// None if the fault names no line of `files`.
  static std::optional<Refusal> of(const Fault& fault, const FileSet& files);
  /// None if that chunk of `files` has changed, and doesn't hold the line exactly once.
  [[nodiscard]] std::optional<Fault> in(const FileSet& files) const;
  bool operator==(const Refusal&) const = default;
};

using Refusals = std::vector<Refusal>;

/// Of the faults that name a line.
Refusals refusals_of(const Faults& faults, const FileSet& files);

}  // namespace tactile::haproxy

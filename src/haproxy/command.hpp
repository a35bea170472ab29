#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tactile::haproxy {

/// One request to HAProxy's runtime API.
struct Command {
  /// Stands in `text` for the version that an earlier batch prepared.
  static constexpr std::string_view kVersion = "@?";
  /// As `success`: any reply will do.
  static constexpr std::string_view kAnyReply = "*";

  /// Without the final newline. It may hold keys, so it is never logged.
  std::string text;
  /// The API has no status codes: a good reply holds this text, or is empty like it.
  std::string_view success;
  /// The map whose new version this command prepares, fills or commits.
  std::string prepared_map;
};

/// Commands sent in one round trip. One that fails doesn't stop the others, but does stop later batches.
using Batch = std::vector<Command>;

}  // namespace tactile::haproxy

#pragma once

#include <string>
#include <string_view>

#include "haproxy/text.hpp"

namespace tactile::validation {

/// A line that `split_config_line` reads as those words.
std::string to_line(const haproxy::Words& words);

/// An address of a `bind` or a `server`.
struct Address {
  /// Without a family's prefix and brackets. Empty for every address.
  std::string host;
  /// A range. Both are 0 for an address with no port, such as a socket's path.
  int first_port = 0;
  int last_port = 0;
  std::string written;

  static Address parse(std::string_view text);
  [[nodiscard]] bool has(int port) const {
    return first_port != 0 && first_port <= port && port <= last_port;
  }
};

/// Whether reaching that server needs no lookup.
bool names_ip(std::string_view address);

}  // namespace tactile::validation

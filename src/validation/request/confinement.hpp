#pragma once

#include <string>
#include <vector>

#include "core/file_delta.hpp"
#include "core/result.hpp"
#include "validation/request/lines.hpp"

namespace tactile::validation {

/// While these variables are set, HAProxy takes the next connection to come from that address, to that port.
inline constexpr std::string_view kClientVariable = "proc.tactile_client";
inline constexpr std::string_view kPortVariable = "proc.tactile_port";
/// The address that clients seem to connect to.
inline constexpr std::string_view kOwnAddress = "198.51.100.1";

/// A configuration whose only sockets are files in its working directory. Its rules are the original's.
struct Confined {
  struct Bind {
    std::vector<Address> addresses;
    bool tls = false;
    std::string socket;
  };
  /// Something must listen at its socket.
  struct Server {
    std::string backend;
    std::string address;
    std::string socket;
  };

  /// haproxy.cfg and the files that it adds, by path.
  std::map<std::string, std::string> files;
  std::vector<Bind> binds;
  std::vector<Server> servers;
};

/// Fails for a line that would connect to an address that no `server` names.
Result<Confined> confine(const FileSet& files);

}  // namespace tactile::validation

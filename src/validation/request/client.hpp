#pragma once

#include <chrono>
#include <string>

#include "config/tests.hpp"
#include "net/unix_socket.hpp"

namespace tactile::validation {

inline constexpr auto kRequestTimeout = std::chrono::seconds(10);
inline constexpr std::string_view kEndOfHead = "\r\n\r\n";

struct Response {
  /// The status line and the headers. Empty if the connection ended without them.
  std::string head;
  /// PEM text, if there was a TLS handshake.
  std::string certificate;
};

/// Sends the request on that connection. Blocks. Silence is an error. SIGPIPE must be ignored.
Result<Response> send_request(const config::Request& request, const net::UnixSocket& connection);

}  // namespace tactile::validation

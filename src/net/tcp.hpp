#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "core/result.hpp"
#include "net/event_loop.hpp"
#include "net/unix_socket.hpp"

/// Sockets from here never block, and send without delay.
namespace tactile::net {

struct Endpoint {
  /// An IP address. To listen on all of them, IPv4 and IPv6, leave it empty.
  std::string address;
  int port = 0;

  /// Reads ":80", "10.0.0.1:80" or "[::1]:80".
  static Result<Endpoint> parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;
};

/// Returns at once. If the connection then fails, so does the first use of the socket.
Result<Descriptor> connect(const Endpoint& endpoint);

/// Accepts connections on a loop. Destroying it closes the port.
class TcpListener {
 public:
  /// With the peer's IP address.
  using OnAccept = std::function<void(Descriptor, const std::string&)>;

  /// Port 0 picks a free one.
  static Result<std::unique_ptr<TcpListener>> listen(EventLoop& loop, const Endpoint& endpoint,
                                                     OnAccept on_accept);
  [[nodiscard]] int port() const;

 private:
  TcpListener(EventLoop& loop, Descriptor socket, OnAccept on_accept);
  void accept();

  Descriptor socket_;
  OnAccept on_accept_;
  DescriptorWatch watch_;
  Timer pause_;
};

}  // namespace tactile::net

#pragma once

#include <functional>
#include <memory>
#include <string>

#include "agent/wire.hpp"
#include "controller/events/deployment.hpp"
#include "net/tls_stream.hpp"

namespace tactile::controller {

/// One connection to one agent. Destroying it ends that. Main loop only.
class Link {
 public:
  /// They run only from the loop, and each may destroy the link.
  struct Handlers {
    std::function<void()> on_open;
    std::function<void(const agent::Ack&)> on_ack;
    std::function<void(const std::string& reason)> on_close;
  };

  virtual ~Link() = default;
  /// An encoded Update, once the link is open.
  virtual void send(net::Message update) = 0;
};

using Dial = std::function<Result<std::unique_ptr<Link>>(const Pod&, const Link::Handlers&)>;

}  // namespace tactile::controller

#pragma once

#include <functional>

#include "net/http_server.hpp"

namespace tactile::controller {

/// Answers /healthz for as long as its loop turns, and /readyz while `ready` holds.
net::HttpServer::Handler answer_probes(std::function<bool()> ready);

}  // namespace tactile::controller

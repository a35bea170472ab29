#pragma once

#include <functional>

#include "net/http_server.hpp"

namespace tactile::net {

/// Answers /healthz for as long as its loop turns, and /readyz while `ready` holds.
inline HttpServer::Handler answer_probes(std::function<bool()> ready) {
  return [ready = std::move(ready)](const HttpServer::Request& request, const HttpServer::Respond& respond) {
    if (request.path != "/healthz" && request.path != "/readyz") return respond({404, "not found\n"});
    if (request.path == "/readyz" && !ready()) return respond({503, "not ready\n"});
    respond({200, "ok\n"});
  };
}

}  // namespace tactile::net

#include "controller/operations/probes.hpp"

namespace tactile::controller {

net::HttpServer::Handler answer_probes(std::function<bool()> ready) {
  return [ready = std::move(ready)](const net::HttpServer::Request& request, const auto& respond) {
    if (request.path != "/healthz" && request.path != "/readyz") return respond({404, "not found\n"});
    if (request.path == "/readyz" && !ready())
      return respond({503, "HAProxy does not serve the configuration\n"});
    respond({200, "ok\n"});
  };
}

}  // namespace tactile::controller

#include "kube/client.hpp"

#include <utility>

namespace tactile::kube {

struct Client::Call {
  Request request;
  OnDone on_done;
  net::HttpClient::OnData on_data;
  net::HttpClient::Handle exchange;
  bool renewed_credentials = false;
};

Client::Client(net::EventLoop& loop, Access access)
    : loop_(loop),
      server_(access.server),
      credentials_(loop, std::move(access)),
      reads_(loop),
      writes_(loop) {}

Client::Handle Client::send(Request request, OnDone on_done, net::HttpClient::OnData on_data) {
  auto call = std::make_shared<Call>(Call{std::move(request), std::move(on_done), std::move(on_data)});
  authenticate(call);
  return call;
}

void Client::authenticate(const Handle& call) {
  credentials_.get([this, weak = std::weak_ptr(call)](const Result<Identity>& identity) {
    const Handle alive = weak.lock();
    if (!alive) return;
    if (identity) return transmit(alive, *identity);
    alive->on_done(std::unexpected(ApiError::of(alive->request, identity.error().to_string())));
  });
}

void Client::transmit(const Handle& call, const Identity& identity) {
  net::HttpRequest http = call->request.to_http(server_);
  http.connection = identity.connection;
  if (!identity.token.empty()) http.headers.push_back("Authorization: Bearer " + identity.token);

  const auto on_response = [this, weak = std::weak_ptr(call),
                            generation = identity.generation](Result<net::HttpResponse> response) {
    const Handle self = weak.lock();
    if (!response)
      return self->on_done(std::unexpected(ApiError::of(self->request, response.error().message)));
    if (response->status / 100 == 2) return self->on_done(std::move(response->body));
    if (response->status == kUnauthorized) {
      credentials_.reject(generation);
      if (!std::exchange(self->renewed_credentials, true)) return authenticate(self);
    }
    self->on_done(std::unexpected(ApiError::of_response(self->request, *response)));
  };
  net::HttpClient& connections = http.method == "GET" ? reads_ : writes_;
  call->exchange = connections.send(std::move(http), on_response, call->on_data);
}

}  // namespace tactile::kube

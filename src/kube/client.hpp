#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kube/api.hpp"
#include "kube/credentials.hpp"
#include "kube/kubeconfig.hpp"
#include "net/event_loop.hpp"
#include "net/http_client.hpp"

namespace tactile::kube {

/// Sends requests to the API server with the current credentials. After a 401 it renews them and
/// tries once more; any other retry is the caller's. Loop thread only.
class Client {
 public:
  /// With the response's body.
  using OnDone = std::function<void(Result<std::string, ApiError>)>;
  struct Call;
  /// Dropping it cancels the request and its callbacks. It must not outlive the client.
  using Handle = std::shared_ptr<Call>;

  Client(net::EventLoop& loop, Access access);

  /// A watch's body goes to `on_data` as it arrives. Callbacks never run inside `send`.
  [[nodiscard]] Handle send(Request request, OnDone on_done, net::HttpClient::OnData on_data = nullptr);

  net::EventLoop& loop() { return loop_; }

 private:
  void authenticate(const Handle& call);
  void transmit(const Handle& call, const Identity& identity);

  net::EventLoop& loop_;
  std::string server_;
  Credentials credentials_;
  /// Apart, so that neither kind waits for streams or bandwidth that the other holds.
  net::HttpClient reads_;
  net::HttpClient writes_;
};

}  // namespace tactile::kube

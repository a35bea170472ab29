#pragma once

#include <functional>
#include <memory>
#include <string>

#include "core/result.hpp"
#include "net/event_loop.hpp"

namespace tactile::net {

class ServerTls;
class TcpListener;

/// Serves HTTP/1.1 on a loop. A request has 10 s to arrive and may hold 1 MiB; over TLS, where an API server
/// keeps its connections for 90 s and sends two whole objects, 2 minutes and 8 MiB. Destroying the server
/// closes its port, and no request reaches the handler afterwards.
class HttpServer {
 public:
  struct Request {
    std::string method;
    /// Without the query.
    std::string path;
    std::string body;
  };
  struct Response {
    int status = 200;
    std::string body;
    std::string content_type = "text/plain; charset=utf-8";
  };
  /// To be called once, now or later, on the loop.
  using Respond = std::function<void(Response)>;
  using Handler = std::function<void(const Request&, const Respond&)>;

  /// An empty `address` stands for all of them, IPv4 and IPv6. Port 0 picks a free one.
  static Result<std::unique_ptr<HttpServer>> listen(EventLoop& loop, const std::string& address, int port,
                                                    Handler handler,
                                                    std::shared_ptr<ServerTls> tls = nullptr);
  ~HttpServer();

  [[nodiscard]] int port() const;

 private:
  HttpServer();
  std::unique_ptr<TcpListener> listener_;
};

}  // namespace tactile::net

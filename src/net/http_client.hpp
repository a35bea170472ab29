#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "net/event_loop.hpp"

namespace tactile::net {

/// How to reach a server and know it. Certificates and keys are PEM text.
struct ConnectionSettings {
  /// Replaces the system's authorities.
  std::string authorities;
  bool skip_verification = false;
  /// Asked for by SNI and expected in the server's certificate, in place of the URL's host.
  std::string server_name;
  std::string client_certificate;
  std::string client_key;
  /// Without it, `https_proxy` and `no_proxy` apply, except to loopback.
  std::string proxy_url;
};

struct HttpRequest {
  std::string method = "GET";
  std::string url;
  /// Each "Name: value".
  std::vector<std::string> headers;
  std::string body;
  ConnectionSettings connection;
  /// For the whole exchange; for a stream, for each silence in it.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  std::size_t max_response_bytes = std::size_t{16} << 20;
};

struct HttpResponse {
  int status = 0;
  std::string body;
  std::chrono::seconds retry_after{0};
  std::string etag;
  /// The absolute URL that a redirect names. None is followed.
  std::string location;
};

/// "scheme://host:port" in lower case, as a request for `url` would read it. Only for HTTP and HTTPS.
Result<std::string> origin_of(const std::string& url);

/// Percent-encodes all but letters, digits and `-._~`.
std::string url_encode(std::string_view text);

/// Requests to one server, over connections that are kept open: a single one where the server
/// speaks HTTP/2. Traffic that must not queue behind other traffic needs a client of its own.
///
/// All of it happens on the loop's thread, so a byte reaches its callback with no thread switch.
/// A request that times out takes the client's connections, and so its other requests, down with
/// it: nothing else tells a dead connection from a quiet one.
class HttpClient {
 public:
  using OnDone = std::function<void(Result<HttpResponse>)>;
  using OnData = std::function<void(std::string_view)>;
  class Exchange;
  /// Dropping it cancels the request and its callbacks. It must not outlive the client.
  using Handle = std::shared_ptr<Exchange>;

  explicit HttpClient(EventLoop& loop);
  ~HttpClient();

  /// With `on_data`, the body of a 2xx response is streamed to it and not collected.
  /// Callbacks never run inside `send`. They may send and cancel, but not destroy the client.
  [[nodiscard]] Handle send(HttpRequest request, OnDone on_done, OnData on_data = nullptr);

 private:
  class Pool;
  std::unique_ptr<Pool> pool_;
};

}  // namespace tactile::net

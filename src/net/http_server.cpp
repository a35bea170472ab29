#include "net/http_server.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <optional>
#include <utility>

#include "net/crowd.hpp"
#include "net/server_tls.hpp"
#include "net/tcp.hpp"

namespace tactile::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

using TlsSocket = asio::ssl::stream<tcp::socket>;
using WeakHandler = std::weak_ptr<HttpServer::Handler>;

constexpr auto kPeerTimeout = std::chrono::seconds(10);
constexpr Crowd::Limits kPlainCrowd{.connections = 64, .bytes = std::size_t{4} << 20};
/// An API server opens a connection for each review that is under way.
constexpr Crowd::Limits kTlsCrowd{.connections = 512, .bytes = std::size_t{32} << 20};

template <typename Stream>
class Connection : public std::enable_shared_from_this<Connection<Stream>> {
 public:
  Connection(EventLoop& loop, Stream stream, WeakHandler handler, std::shared_ptr<Crowd> crowd)
      : stream_(std::move(stream)), handler_(std::move(handler)), crowd_(std::move(crowd)), deadline_(loop) {}

  void start() {
    if constexpr (kIsTls) {
      wait_for_peer(kPeerTimeout);
      stream_.async_handshake(TlsSocket::server, [self = this->shared_from_this()](error_code error) {
        if (!error) self->read();
      });
    } else {
      read();
    }
  }

 private:
  static constexpr bool kIsTls = std::is_same_v<Stream, TlsSocket>;
  static constexpr std::size_t kMaxBodyBytes = std::size_t{kIsTls ? 8 : 1} << 20;
  static constexpr std::chrono::seconds kRequestTimeout = kIsTls ? std::chrono::minutes(2) : kPeerTimeout;

  void read() {
    parser_.emplace().body_limit(kMaxBodyBytes);
    wait_for_peer(kRequestTimeout);
    parser_->eager(true);
    read_more();
  }

  void read_more() {
    http::async_read_some(stream_, buffer_, *parser_,
                          [self = this->shared_from_this()](error_code error, std::size_t) {
                            if (error || self->parser_->is_done()) return self->on_read(error);
                            self->place_->hold(self->parser_->get().body().size());
                            self->read_more();
                          });
  }

  void wait_for_peer(Clock::duration timeout) {
    const auto close = [this] { stream_.lowest_layer().close(); };
    deadline_.start(timeout, close);
    place_.emplace(crowd_, close);
  }

  void on_read(error_code error) {
    deadline_.cancel();
    place_.reset();
    if (error == http::error::body_limit) return write({413, "the request is too large\n"}, false);
    const auto handler = handler_.lock();
    if (error || !handler) return;
    auto& message = parser_->get();
    const std::string target(message.target());
    (*handler)(
        {std::string(message.method_string()), target.substr(0, target.find('?')), std::move(message.body())},
        [self = this->shared_from_this(), keep_alive = message.keep_alive()](
            const HttpServer::Response& response) { self->write(response, keep_alive); });
  }

  /// In one piece, which over TLS is one record and one packet.
  void write(const HttpServer::Response& response, bool keep_alive) {
    output_ =
        fmt::format("HTTP/1.1 {} {}\r\nContent-Type: {}\r\nContent-Length: {}\r\nConnection: {}\r\n\r\n",
                    response.status, std::string(http::obsolete_reason(http::int_to_status(response.status))),
                    response.content_type, response.body.size(), keep_alive ? "keep-alive" : "close");
    if (parser_->get().method() != http::verb::head) output_ += response.body;
    wait_for_peer(kPeerTimeout);
    asio::async_write(stream_, asio::buffer(output_),
                      [self = this->shared_from_this(), keep_alive](error_code error, std::size_t) {
                        if (!error && keep_alive) self->read();
                      });
  }

  Stream stream_;
  WeakHandler handler_;
  std::shared_ptr<Crowd> crowd_;
  std::optional<Crowd::Place> place_;
  Timer deadline_;
  /// The parser has no limit of its own for the line before a chunk, or for trailers.
  boost::beast::flat_buffer buffer_{std::size_t{32} << 10};
  std::optional<http::request_parser<http::string_body>> parser_;
  std::string output_;
};

template <typename Stream>
void serve(EventLoop& loop, Stream stream, WeakHandler handler, std::shared_ptr<Crowd> crowd) {
  std::make_shared<Connection<Stream>>(loop, std::move(stream), std::move(handler), std::move(crowd))
      ->start();
}

}  // namespace

HttpServer::HttpServer() = default;
HttpServer::~HttpServer() = default;

Result<std::unique_ptr<HttpServer>> HttpServer::listen(EventLoop& loop, const std::string& address, int port,
                                                       Handler handler, std::shared_ptr<ServerTls> tls) {
  const auto crowd = std::make_shared<Crowd>(tls ? kTlsCrowd : kPlainCrowd);
  auto listener = TcpListener::listen(
      loop, {address, port},
      [&loop, crowd, tls = std::move(tls), handler = std::make_shared<Handler>(std::move(handler))](
          Descriptor accepted, const std::string& peer) {
        tcp::socket socket(loop.context(), peer.find(':') == std::string::npos ? tcp::v4() : tcp::v6(),
                           accepted.release());
        if (!tls) return serve(loop, std::move(socket), handler, crowd);
        asio::ssl::context context(tls->take_context());
        serve(loop, TlsSocket(std::move(socket), context), handler, crowd);
      });
  if (!listener) return fail(listener.error());
  std::unique_ptr<HttpServer> server(new HttpServer());
  server->listener_ = *std::move(listener);
  return server;
}

int HttpServer::port() const { return listener_->port(); }

}  // namespace tactile::net

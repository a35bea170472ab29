#include "net/http_server.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <optional>
#include <utility>

namespace tactile::net {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;

constexpr auto kPeerTimeout = std::chrono::seconds(10);
constexpr std::size_t kMaxBodyBytes = std::size_t{1} << 20;
/// Accepting fails when descriptors run out, and would spin if tried again at once.
constexpr auto kAcceptPause = std::chrono::milliseconds(100);

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(EventLoop& loop, tcp::socket socket, std::weak_ptr<HttpServer::Handler> handler)
      : socket_(std::move(socket)), handler_(std::move(handler)), deadline_(loop) {}

  void read() {
    parser_.emplace().body_limit(kMaxBodyBytes);
    start_deadline();
    http::async_read(socket_, buffer_, *parser_,
                     [self = shared_from_this()](error_code error, std::size_t) { self->on_read(error); });
  }

 private:
  void start_deadline() {
    deadline_.start(kPeerTimeout, [this] { socket_.close(); });
  }

  void on_read(error_code error) {
    deadline_.cancel();
    if (error == http::error::body_limit) return write({413, "the request is too large\n"}, false);
    const auto handler = handler_.lock();
    if (error || !handler) return;
    auto& message = parser_->get();
    const std::string target(message.target());
    (*handler)(
        {std::string(message.method_string()), target.substr(0, target.find('?')), std::move(message.body())},
        [self = shared_from_this(), keep_alive = message.keep_alive()](HttpServer::Response response) {
          self->write(std::move(response), keep_alive);
        });
  }

  void write(HttpServer::Response response, bool keep_alive) {
    response_ = {};
    response_.result(response.status);
    response_.set(http::field::content_type, response.content_type);
    response_.keep_alive(keep_alive);
    response_.content_length(response.body.size());
    if (parser_->get().method() != http::verb::head) response_.body() = std::move(response.body);
    start_deadline();
    http::async_write(socket_, response_,
                      [self = shared_from_this(), keep_alive](error_code error, std::size_t) {
                        if (!error && keep_alive) self->read();
                      });
  }

  tcp::socket socket_;
  std::weak_ptr<HttpServer::Handler> handler_;
  Timer deadline_;
  boost::beast::flat_buffer buffer_;
  std::optional<http::request_parser<http::string_body>> parser_;
  http::response<http::string_body> response_;
};

}  // namespace

class HttpServer::Listener : public std::enable_shared_from_this<Listener> {
 public:
  Listener(EventLoop& loop, Handler handler)
      : loop_(loop),
        acceptor_(loop.context()),
        pause_(loop),
        handler_(std::make_shared<Handler>(std::move(handler))) {}

  Result<> open(const std::string& address, int port) {
    try {
      const tcp::endpoint endpoint(address.empty() ? any_address() : asio::ip::make_address(address), port);
      acceptor_.open(endpoint.protocol());
      if (endpoint.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(false));
      acceptor_.set_option(tcp::acceptor::reuse_address(true));
      acceptor_.bind(endpoint);
      acceptor_.listen();
    } catch (const boost::system::system_error& error) {
      return fail("cannot listen on {}:{}: {}", address, port, error.code().message());
    }
    accept();
    return {};
  }

  [[nodiscard]] int port() const { return acceptor_.local_endpoint().port(); }

 private:
  asio::ip::address any_address() {
    error_code no_ipv6;
    if (tcp::acceptor(loop_.context()).open(tcp::v6(), no_ipv6)) return asio::ip::address_v4::any();
    return asio::ip::address_v6::any();
  }

  void accept() {
    acceptor_.async_accept([weak = weak_from_this()](error_code error, tcp::socket socket) {
      const auto self = weak.lock();
      if (!self) return;
      if (error) return self->pause_.start(kAcceptPause, [listener = self.get()] { listener->accept(); });
      std::make_shared<Connection>(self->loop_, std::move(socket), self->handler_)->read();
      self->accept();
    });
  }

  EventLoop& loop_;
  tcp::acceptor acceptor_;
  Timer pause_;
  std::shared_ptr<Handler> handler_;
};

HttpServer::HttpServer(std::shared_ptr<Listener> listener) : listener_(std::move(listener)) {}
HttpServer::~HttpServer() = default;

Result<std::unique_ptr<HttpServer>> HttpServer::listen(EventLoop& loop, const std::string& address, int port,
                                                       Handler handler) {
  auto listener = std::make_shared<Listener>(loop, std::move(handler));
  if (auto opened = listener->open(address, port); !opened) return fail(opened.error());
  return std::unique_ptr<HttpServer>(new HttpServer(std::move(listener)));
}

int HttpServer::port() const { return listener_->port(); }

}  // namespace tactile::net

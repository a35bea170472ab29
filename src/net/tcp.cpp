#include "net/tcp.hpp"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>
#include <charconv>

#include "core/owned.hpp"

namespace tactile::net {
namespace {

constexpr int kSocketFlags = SOCK_NONBLOCK | SOCK_CLOEXEC;
/// Accepting fails when descriptors run out, and would spin if tried again at once.
constexpr auto kAcceptPause = std::chrono::milliseconds(100);

void set_option(const Descriptor& socket, int level, int name, int value) {
  ::setsockopt(socket.get(), level, name, &value, sizeof(value));
}

/// `attach` is bind(2) or connect(2).
Result<Descriptor> open(const Endpoint& endpoint, std::string_view action,
                        int (*attach)(int, const sockaddr*, socklen_t)) {
  const addrinfo hints{.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  const char* host = endpoint.address.c_str();
  if (endpoint.address.empty()) host = Descriptor(::socket(AF_INET6, SOCK_STREAM, 0)) ? "::" : "0.0.0.0";
  addrinfo* found = nullptr;
  if (::getaddrinfo(host, std::to_string(endpoint.port).c_str(), &hints, &found) != 0) {
    return fail("cannot {} {}: it is not an IP address", action, endpoint.to_string());
  }
  const Owned<addrinfo, ::freeaddrinfo> address(found);
  Descriptor socket(::socket(address->ai_family, SOCK_STREAM | kSocketFlags, 0));
  if (!socket) return fail_system(action, endpoint.to_string());
  if (address->ai_family == AF_INET6) set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  // Accepted sockets inherit it.
  set_option(socket, IPPROTO_TCP, TCP_NODELAY, 1);
  if (attach(socket.get(), address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS) {
    return fail_system(action, endpoint.to_string());
  }
  return socket;
}

struct SocketAddress {
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  Endpoint endpoint() {
    std::array<char, NI_MAXHOST> host{};
    std::array<char, NI_MAXSERV> port{'0'};
    ::getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
                  NI_NUMERICHOST | NI_NUMERICSERV);
    return {host.data(), std::stoi(port.data())};
  }

  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);
};

}  // namespace

Result<Endpoint> Endpoint::parse(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  std::string_view address = text.substr(0, colon);
  if (address.starts_with('[') && address.ends_with(']')) address = address.substr(1, address.size() - 2);
  const std::string_view digits = colon == std::string_view::npos ? "" : text.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), port);
  if (error != std::errc() || end != digits.end() || port == 0) {
    return fail("'{}' is not ADDRESS:PORT, such as :5555 or 10.0.0.1:5555", text);
  }
  return Endpoint{std::string(address), port};
}

std::string Endpoint::to_string() const {
  if (address.find(':') != std::string::npos) return fmt::format("[{}]:{}", address, port);
  return fmt::format("{}:{}", address, port);
}

Result<Descriptor> connect(const Endpoint& endpoint) { return open(endpoint, "connect to", ::connect); }

Result<std::unique_ptr<TcpListener>> TcpListener::listen(EventLoop& loop, const Endpoint& endpoint,
                                                         OnAccept on_accept) {
  auto socket = open(endpoint, "listen on", ::bind);
  if (!socket) return fail(socket.error());
  if (::listen(socket->get(), SOMAXCONN) != 0) return fail_system("listen on", endpoint.to_string());
  return std::unique_ptr<TcpListener>(new TcpListener(loop, std::move(*socket), std::move(on_accept)));
}

TcpListener::TcpListener(EventLoop& loop, Descriptor socket, OnAccept on_accept)
    : socket_(std::move(socket)),
      on_accept_(std::move(on_accept)),
      watch_(loop, socket_.get(), [this](DescriptorWatch::Ready) { accept(); }),
      pause_(loop) {
  watch_.want(true, false);
}

int TcpListener::port() const {
  SocketAddress own;
  ::getsockname(socket_.get(), own.get(), &own.size);
  return own.endpoint().port;
}

/// One for each turn of the loop, so that a flood of them holds up nothing else.
void TcpListener::accept() {
  SocketAddress peer;
  Descriptor socket(::accept4(socket_.get(), peer.get(), &peer.size, kSocketFlags));
  if (socket) return on_accept_(std::move(socket), peer.endpoint().address);
  if (errno == EAGAIN || errno == ECONNABORTED) return;
  watch_.want(false, false);
  pause_.start(kAcceptPause, [this] { watch_.want(true, false); });
}

}  // namespace tactile::net

#pragma once

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <deque>
#include <optional>
#include <stdexcept>
#include <string>

#include "net/event_loop.hpp"

namespace tactile::net {

/// Runs the loop until `condition` holds. Throws, which fails the test, if it never does.
inline void run_until(EventLoop& loop, const std::function<bool()>& condition) {
  const auto deadline = Clock::now() + std::chrono::seconds(20);
  Timer slice(loop);
  while (!condition()) {
    if (Clock::now() > deadline) throw std::runtime_error("the awaited condition never held");
    slice.start(std::chrono::milliseconds(1), [&] { loop.stop(); });
    loop.run();
  }
}

/// An HTTP/1.1 server on loopback whose every byte the test decides, for injecting faults.
class ScriptedServer {
 public:
  /// A connection with its one request.
  class Peer {
   public:
    Peer(EventLoop& loop, int descriptor) : descriptor_(descriptor) {
      watch_.emplace(loop, descriptor, [this](auto) { read(); }).want(true, false);
    }
    ~Peer() { cut(); }

    /// "GET /path?query".
    [[nodiscard]] std::string line() const { return received_.substr(0, received_.find(" HTTP/1.1")); }
    [[nodiscard]] std::string head() const { return received_.substr(0, received_.find("\r\n\r\n") + 2); }
    [[nodiscard]] std::string body() const { return received_.substr(head().size() + 2); }
    [[nodiscard]] bool closed() const { return !watch_; }
    [[nodiscard]] bool complete() const {
      if (received_.find("\r\n\r\n") == std::string::npos) return false;
      const std::string_view label = "Content-Length: ";
      const std::size_t length = head().find(label);
      return length == std::string::npos ||
             body().size() >= std::stoul(received_.substr(length + label.size()));
    }

    void reply(int status, std::string_view body, std::string_view headers = "") {
      write(fmt::format("HTTP/1.1 {} X\r\nConnection: close\r\nContent-Length: {}\r\n{}\r\n{}", status,
                        body.size(), headers, body));
      cut();
    }
    /// Sends part of a 200 response. An empty part ends it properly.
    void stream(std::string_view part) {
      if (!std::exchange(streaming_, true)) {
        write("HTTP/1.1 200 OK\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n");
      }
      write(fmt::format("{:x}\r\n{}\r\n", part.size(), part));
    }
    void cut() {
      if (closed()) return;
      watch_.reset();
      close(descriptor_);
    }

   private:
    void read() {
      std::array<char, 4096> buffer{};
      const auto count = recv(descriptor_, buffer.data(), buffer.size(), MSG_DONTWAIT);
      if (count > 0) received_.append(buffer.data(), count);
      if (count == 0 || (count < 0 && errno != EAGAIN)) cut();
    }
    void write(const std::string& bytes) const {
      if (closed() || send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL) != std::ssize(bytes)) {
        throw std::runtime_error("the client did not take the answer");
      }
    }

    int descriptor_;
    std::optional<DescriptorWatch> watch_;
    std::string received_;
    bool streaming_ = false;
  };

  explicit ScriptedServer(EventLoop& loop) : loop_(loop) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof(address);
    if (bind(listener_, generic, size) != 0 || listen(listener_, SOMAXCONN) != 0 ||
        getsockname(listener_, generic, &size) != 0) {
      throw std::runtime_error("cannot listen on loopback");
    }
    url_ = fmt::format("http://127.0.0.1:{}", ntohs(address.sin_port));
    watch_.emplace(loop, listener_, [this](auto) {
      const int accepted = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC);
      if (accepted >= 0) peers_.emplace_back(loop_, accepted);
    });
    watch_->want(true, false);
  }
  ~ScriptedServer() {
    watch_.reset();
    close(listener_);
  }

  [[nodiscard]] const std::string& url() const { return url_; }

  /// Runs the loop until the next request is here.
  Peer& next() {
    run_until(loop_, [this] { return taken_ < peers_.size() && peers_[taken_].complete(); });
    return peers_[taken_++];
  }

 private:
  EventLoop& loop_;
  int listener_ = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  std::string url_;
  std::optional<DescriptorWatch> watch_;
  std::deque<Peer> peers_;
  std::size_t taken_ = 0;
};

}  // namespace tactile::net

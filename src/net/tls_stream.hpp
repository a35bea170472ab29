#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "net/event_loop.hpp"
#include "net/mutual_tls.hpp"
#include "net/unix_socket.hpp"

namespace tactile::net {

/// Shared, so that one copy serves many streams.
using Message = std::shared_ptr<const std::string>;

/// Messages over mutual TLS, each after its length. An empty one is a heartbeat. Loop thread only.
class TlsStream {
 public:
  struct Options {
    /// A longer one from the peer closes the stream.
    std::size_t max_message_bytes = 0;
    std::chrono::milliseconds heartbeat{2000};
  };
  /// How many heartbeats a handshake may take, and a silence may last.
  static constexpr int kHandshakeBeats = 2;
  static constexpr int kSilentBeats = 5;

  /// They run only from the loop, and each may destroy the stream.
  struct Handlers {
    /// Both ends have accepted each other.
    std::function<void()> on_open;
    std::function<void(std::string)> on_message;
    /// With the reason. Nothing follows it.
    std::function<void(const std::string&)> on_close;
  };

  /// `tls` is loaded.
  TlsStream(EventLoop& loop, MutualTls& tls, Descriptor socket, Options options, Handlers handlers);
  TlsStream(const TlsStream&) = delete;
  ~TlsStream();

  /// Once it is open. The queue has no bound of its own.
  void send(Message message);

 private:
  friend MutualTls;
  /// A client's handshake ends before the server has judged it, so it then waits for a first heartbeat.
  enum class Phase : std::uint8_t { handshake, unconfirmed, open, closed };

  void review_peer();
  void on_ready();
  void shake_hands();
  void read();
  void write();
  void beat();
  /// After an OpenSSL call that didn't succeed: waits for the socket, or closes.
  void stall(int result);
  void watch();
  void close(std::string reason);
  /// Returns whether the stream is still there.
  template <typename Handler, typename... Args>
  bool report(const Handler& handler, Args&&... args);

  MutualTls& tls_;
  Options options_;
  Descriptor socket_;
  std::shared_ptr<ssl_st> session_;
  std::shared_ptr<Handlers> handlers_;
  std::optional<DescriptorWatch> watch_;
  Timer timer_;
  Phase phase_ = Phase::handshake;
  bool wants_write_ = true;
  /// Counted rather than timed, so that a process that was paused doesn't blame its peer.
  int silent_beats_ = 0;
  int blocked_beats_ = 0;

  /// A length, or once that is read, the message.
  std::string incoming_;
  std::optional<std::size_t> incoming_size_;

  std::deque<Message> queue_;
  /// How much of the queue's first message has gone to `record_`.
  std::size_t taken_ = 0;
  std::string record_;
};

}  // namespace tactile::net

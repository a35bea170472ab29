#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "agent/agent.hpp"
#include "net/tcp.hpp"
#include "net/tls_stream.hpp"

namespace tactile::agent {

/// An Agent behind a port that takes only controllers, by mutual TLS. Loop thread only.
class Listener {
 public:
  struct Options {
    net::Endpoint endpoint;
    /// Holds ca.crt, tls.crt and tls.key. They are read again every second.
    std::filesystem::path tls_directory;
    agent::Options agent;
  };

  static Result<std::unique_ptr<Listener>> start(net::EventLoop& loop, const Options& options);
  /// Once the loop has stopped for good. Blocks, as `~Agent` does.
  ~Listener();

  [[nodiscard]] bool in_step() const { return agent_->in_step(); }

 private:
  struct Connection {
    std::unique_ptr<net::TlsStream> stream;
    bool open = false;
  };

  Listener(net::EventLoop& loop, std::filesystem::path tls_directory);
  Result<> load_credentials();
  void watch_credentials();
  void accept(net::Descriptor socket, const std::string& peer);
  void answer(const Ack& ack, Sender sender);

  net::EventLoop& loop_;
  std::filesystem::path tls_directory_;
  net::MutualTls tls_;
  /// As last read, good or bad.
  net::TlsFiles files_;
  std::string complaint_;
  net::Timer reread_;
  Sender last_sender_ = 0;
  std::map<Sender, Connection> connections_;
  std::unique_ptr<net::TcpListener> port_;
  std::unique_ptr<Agent> agent_;
};

}  // namespace tactile::agent

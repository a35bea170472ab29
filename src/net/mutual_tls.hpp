#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <set>
#include <string>

#include "net/tls_files.hpp"

struct ssl_st;

namespace tactile::net {

class TlsStream;

/// One end's credentials for TLS 1.3, where each end proves a DNS name and the key usage of its side.
/// It must outlive its streams. Their loop's thread only.
class MutualTls {
 public:
  enum class Side : std::uint8_t { client, server };

  MutualTls(Side side, std::string own_name, std::string peer_name);
  MutualTls(const MutualTls&) = delete;

  /// Takes the files if a peer with the same authorities would accept them, and returns when the certificate
  /// expires. Streams whose peers are no longer trusted then close. An error never quotes the files.
  Result<std::chrono::sys_seconds> load(const TlsFiles& files);
  [[nodiscard]] bool loaded() const { return context_ != nullptr; }

 private:
  friend TlsStream;
  /// By the present authorities, which may be newer than the handshake.
  Result<> check_peer(const ssl_st* session) const;

  Side side_;
  std::string own_name_;
  std::string peer_name_;
  std::shared_ptr<ssl_ctx_st> context_;
  std::set<TlsStream*> streams_;
};

}  // namespace tactile::net

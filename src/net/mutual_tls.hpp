#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <memory>
#include <set>
#include <string>

#include "core/result.hpp"

struct ssl_ctx_st;
struct ssl_st;

namespace tactile::net {

class TlsStream;

/// PEM texts.
struct TlsFiles {
  static constexpr const char* kAuthorities = "ca.crt";
  static constexpr const char* kCertificate = "tls.crt";
  static constexpr const char* kKey = "tls.key";

  std::string authorities;
  /// With any intermediate ones after it.
  std::string certificate;
  std::string key;

  std::array<std::pair<const char*, std::string*>, 3> by_name() {
    return {{{kAuthorities, &authorities}, {kCertificate, &certificate}, {kKey, &key}}};
  }
  bool operator==(const TlsFiles&) const = default;
};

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

/// Takes the oldest of this thread's OpenSSL errors, and clears the rest.
std::string take_tls_error();

}  // namespace tactile::net

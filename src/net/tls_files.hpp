#pragma once

#include <array>
#include <string>

#include "core/result.hpp"

struct ssl_ctx_st;

namespace tactile::net {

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

// An error never quotes the files.

/// Has `context` present the certificate and its key.
Result<> use_identity(ssl_ctx_st* context, const TlsFiles& files);
/// Has it trust each of the authorities, even one that isn't a root.
Result<> use_authorities(ssl_ctx_st* context, const TlsFiles& files);

/// Takes the oldest of this thread's OpenSSL errors, and clears the rest.
std::string take_tls_error();

}  // namespace tactile::net

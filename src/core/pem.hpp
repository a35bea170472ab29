#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

namespace tactile {

struct KeyPair {
  std::string pem;
  /// As OpenSSL names it, such as "RSA" or "EC".
  std::string algorithm;
  /// The DNS names among the certificate's alternative names.
  std::vector<std::string> names;
};

/// Reads the certificates and the private key in `pem`, however their lines were saved, checks that
/// HAProxy could serve them, and writes them afresh: the key's certificate, its chain, the key.
/// An error never quotes the input.
Result<KeyPair> normalize_key_pair(std::string_view pem);
/// Whether that would succeed. It costs only a hash for a text that it has just written.
Result<> check_key_pair(std::string_view pem);
/// `normalize_key_pair` for a bundle of authorities, of which only the certificates are kept.
Result<std::string> normalize_authorities(std::string_view pem);

/// Of the first certificate in `pem`: its SHA-1 in upper-case hexadecimal, as HAProxy shows it. Empty if
/// none.
std::string certificate_fingerprint(std::string_view pem);
/// Of the first certificate in `pem`.
std::optional<std::chrono::sys_seconds> certificate_expiry(std::string_view pem);

/// A password callback for OpenSSL, which would otherwise ask the terminal.
inline int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

}  // namespace tactile

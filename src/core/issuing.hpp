#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"

/// Makes P-256 keys and their certificates, as PEM text. Each is valid from yesterday, for hosts whose clock
/// is behind.
namespace tactile {

/// A certificate and its key in one text.
Result<std::string> generate_self_signed(std::string_view common_name);

struct CertificateRequest {
  /// The first is also the common name.
  std::vector<std::string> dns_names;
  /// Such as "serverAuth,clientAuth".
  std::string extended_key_usage;
};

struct IssuedCertificates {
  struct Pair {
    std::string certificate;
    std::string key;
  };
  std::string authority;
  /// One for each request.
  std::vector<Pair> pairs;
};

/// The authority's key is thrown away, so it can never vouch for anything else.
Result<IssuedCertificates> issue_under_new_authority(const std::vector<CertificateRequest>& requests,
                                                     std::chrono::sys_seconds expiry);

}  // namespace tactile

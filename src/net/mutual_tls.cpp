#include "net/mutual_tls.hpp"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <csignal>

#include "core/owned.hpp"
#include "core/pem.hpp"
#include "net/tls_stream.hpp"

namespace tactile::net {
namespace {

using Side = MutualTls::Side;

/// Keys and signatures of 112 bits or more.
constexpr int kSecurityLevel = 2;

Result<> verify(SSL_CTX* context, X509* leaf, STACK_OF(X509) * chain, Side side, const std::string& name,
                unsigned long flags) {
  const bool server = side == Side::server;
  // To OpenSSL, a certificate that states no usage has them all.
  if ((X509_get_extension_flags(leaf) & EXFLAG_XKUSAGE) == 0 ||
      (X509_get_extended_key_usage(leaf) & (server ? XKU_SSL_SERVER : XKU_SSL_CLIENT)) == 0) {
    return fail("it lacks the extended key usage {}", server ? "serverAuth" : "clientAuth");
  }
  if (X509_check_host(leaf, name.data(), name.size(),
                      X509_CHECK_FLAG_NO_WILDCARDS | X509_CHECK_FLAG_NEVER_CHECK_SUBJECT, nullptr) != 1) {
    return fail("it lacks the DNS name {}", name);
  }
  const Owned<X509_STORE_CTX, X509_STORE_CTX_free> check(X509_STORE_CTX_new());
  X509_STORE_CTX_init(check.get(), SSL_CTX_get_cert_store(context), leaf, chain);
  X509_STORE_CTX_set_purpose(check.get(), server ? X509_PURPOSE_SSL_SERVER : X509_PURPOSE_SSL_CLIENT);
  X509_STORE_CTX_set_flags(check.get(), flags);
  X509_VERIFY_PARAM_set_auth_level(X509_STORE_CTX_get0_param(check.get()), kSecurityLevel);
  if (X509_verify_cert(check.get()) == 1) return {};
  ERR_clear_error();
  return fail("{} doesn't vouch for it: {}", TlsFiles::kAuthorities,
              X509_verify_cert_error_string(X509_STORE_CTX_get_error(check.get())));
}

}  // namespace

MutualTls::MutualTls(Side side, std::string own_name, std::string peer_name)
    : side_(side), own_name_(std::move(own_name)), peer_name_(std::move(peer_name)) {
  // OpenSSL can't be told to write with MSG_NOSIGNAL.
  std::signal(SIGPIPE, SIG_IGN);
}

Result<std::chrono::sys_seconds> MutualTls::load(const TlsFiles& files) {
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_3_VERSION);
  SSL_CTX_set_security_level(context.get(), kSecurityLevel);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  // A resumed session would skip the certificates.
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  if (auto used = use_authorities(context.get(), files); !used) return fail(used.error());
  if (auto used = use_identity(context.get(), files); !used) return fail(used.error());
  STACK_OF(X509)* chain = nullptr;
  SSL_CTX_get0_chain_certs(context.get(), static_cast<void*>(&chain));
  // A new certificate may come from a host whose clock is ahead, so only its end counts here.
  auto verified = verify(context.get(), SSL_CTX_get0_certificate(context.get()), chain, side_, own_name_,
                         X509_V_FLAG_NO_CHECK_TIME);
  if (!verified) return fail(verified.error().within("{}", TlsFiles::kCertificate));
  const auto expiry = certificate_expiry(files.certificate).value_or(std::chrono::sys_seconds());
  if (expiry < std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()))
    return fail("{}: it has expired", TlsFiles::kCertificate);

  context_ = context;
  for (TlsStream* stream : streams_) stream->review_peer();
  return expiry;
}

Result<> MutualTls::check_peer(const SSL* session) const {
  const auto verified =
      verify(context_.get(), SSL_get0_peer_certificate(session), SSL_get_peer_cert_chain(session),
             side_ == Side::client ? Side::server : Side::client, peer_name_, 0);
  if (!verified) return fail(verified.error().within("the peer's certificate"));
  return {};
}

}  // namespace tactile::net

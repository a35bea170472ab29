#include "net/mutual_tls.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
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

void free_certificates(STACK_OF(X509) * certificates) { sk_X509_pop_free(certificates, X509_free); }
using Certificates = Owned<STACK_OF(X509), free_certificates>;

Owned<BIO, BIO_free> reader_of(std::string_view text) {
  // OpenSSL skips a byte order mark itself.
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

/// Without it, OpenSSL would ask the terminal.
int no_password(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

Result<Certificates> read_certificates(std::string_view name, const std::string& text) {
  Certificates all(sk_X509_new_null());
  const auto reader = reader_of(text);
  while (X509* next = PEM_read_bio_X509(reader.get(), nullptr, no_password, nullptr))
    sk_X509_push(all.get(), next);
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return fail("{} holds a damaged certificate: {}", name, take_tls_error());
  }
  ERR_clear_error();
  if (sk_X509_num(all.get()) == 0) return fail("{} holds no PEM certificate", name);
  return all;
}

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

std::string take_tls_error() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason == nullptr ? "no reason was given" : reason;
}

MutualTls::MutualTls(Side side, std::string own_name, std::string peer_name)
    : side_(side), own_name_(std::move(own_name)), peer_name_(std::move(peer_name)) {
  // OpenSSL can't be told to write with MSG_NOSIGNAL.
  std::signal(SIGPIPE, SIG_IGN);
}

Result<std::chrono::sys_seconds> MutualTls::load(const TlsFiles& files) {
  ERR_clear_error();
  const auto authorities = read_certificates(TlsFiles::kAuthorities, files.authorities);
  if (!authorities) return fail(authorities.error());
  const auto chain = read_certificates(TlsFiles::kCertificate, files.certificate);
  if (!chain) return fail(chain.error());
  const Owned<X509, X509_free> leaf(sk_X509_shift(chain->get()));
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(reader_of(files.key).get(), nullptr, no_password, nullptr));
  if (!key) return fail("{} holds no unencrypted PEM private key: {}", TlsFiles::kKey, take_tls_error());

  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_3_VERSION);
  SSL_CTX_set_security_level(context.get(), kSecurityLevel);
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, nullptr);
  // A resumed session would skip the certificates.
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_options(context.get(), SSL_OP_IGNORE_UNEXPECTED_EOF);
  for (int i = 0; i < sk_X509_num(authorities->get()); ++i) {
    X509_STORE_add_cert(SSL_CTX_get_cert_store(context.get()), sk_X509_value(authorities->get(), i));
  }
  // An authority in the file is trusted even if it isn't a root.
  X509_STORE_set_flags(SSL_CTX_get_cert_store(context.get()), X509_V_FLAG_PARTIAL_CHAIN);
  if (SSL_CTX_use_cert_and_key(context.get(), leaf.get(), key.get(), chain->get(), 1) != 1) {
    return fail("{} can't be used with {}: {}", TlsFiles::kKey, TlsFiles::kCertificate, take_tls_error());
  }
  // A new certificate may come from a host whose clock is ahead, so only its end counts here.
  auto verified =
      verify(context.get(), leaf.get(), chain->get(), side_, own_name_, X509_V_FLAG_NO_CHECK_TIME);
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

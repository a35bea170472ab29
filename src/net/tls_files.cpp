#include "net/tls_files.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#include "core/owned.hpp"
#include "core/pem.hpp"

namespace tactile::net {
namespace {

void free_certificates(STACK_OF(X509) * certificates) { sk_X509_pop_free(certificates, X509_free); }
using Certificates = Owned<STACK_OF(X509), free_certificates>;

Owned<BIO, BIO_free> reader_of(std::string_view text) {
  // OpenSSL skips a byte order mark itself.
  return Owned<BIO, BIO_free>(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())));
}

Result<Certificates> read_certificates(std::string_view name, const std::string& text) {
  ERR_clear_error();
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

}  // namespace

Result<> use_identity(SSL_CTX* context, const TlsFiles& files) {
  const auto chain = read_certificates(TlsFiles::kCertificate, files.certificate);
  if (!chain) return fail(chain.error());
  const Owned<X509, X509_free> leaf(sk_X509_shift(chain->get()));
  const Owned<EVP_PKEY, EVP_PKEY_free> key(
      PEM_read_bio_PrivateKey(reader_of(files.key).get(), nullptr, no_password, nullptr));
  if (!key) return fail("{} holds no unencrypted PEM private key: {}", TlsFiles::kKey, take_tls_error());
  if (SSL_CTX_use_cert_and_key(context, leaf.get(), key.get(), chain->get(), 1) != 1) {
    return fail("{} can't be used with {}: {}", TlsFiles::kKey, TlsFiles::kCertificate, take_tls_error());
  }
  return {};
}

Result<> use_authorities(SSL_CTX* context, const TlsFiles& files) {
  const auto authorities = read_certificates(TlsFiles::kAuthorities, files.authorities);
  if (!authorities) return fail(authorities.error());
  X509_STORE* store = SSL_CTX_get_cert_store(context);
  for (int i = 0; i < sk_X509_num(authorities->get()); ++i)
    X509_STORE_add_cert(store, sk_X509_value(authorities->get(), i));
  X509_STORE_set_flags(store, X509_V_FLAG_PARTIAL_CHAIN);
  return {};
}

std::string take_tls_error() {
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return reason == nullptr ? "no reason was given" : reason;
}

}  // namespace tactile::net

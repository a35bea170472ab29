#include "core/issuing.hpp"

#include <fmt/ranges.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <algorithm>

#include "core/owned.hpp"

namespace tactile {
namespace {

using std::chrono::days;
using std::chrono::system_clock;

/// By OpenSSL's id, in the form of its configuration files.
using Extensions = std::vector<std::pair<int, std::string>>;

struct Identity {
  Owned<EVP_PKEY, EVP_PKEY_free> key;
  Owned<X509, X509_free> certificate;
};

bool add_extensions(X509* certificate, X509* issuer, const Extensions& extensions) {
  X509V3_CTX context{};
  X509V3_set_ctx(&context, issuer, certificate, nullptr, nullptr, 0);
  return std::ranges::all_of(extensions, [&](const auto& wanted) {
    const Owned<X509_EXTENSION, X509_EXTENSION_free> extension(
        X509V3_EXT_conf_nid(nullptr, &context, wanted.first, wanted.second.c_str()));
    return extension && X509_add_ext(certificate, extension.get(), -1) == 1;
  });
}

/// Self-signed without an `issuer`.
Result<Identity> make(std::string_view common_name, system_clock::time_point expiry,
                      const Extensions& extensions, const Identity* issuer = nullptr) {
  Identity made;
  made.key.reset(EVP_EC_gen("P-256"));
  made.certificate.reset(X509_new());
  const Identity& signer = issuer == nullptr ? made : *issuer;
  X509* x509 = made.certificate.get();
  std::uint64_t serial = 0;
  if (made.key && RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof(serial)) == 1 &&
      ASN1_INTEGER_set_uint64(X509_get_serialNumber(x509), serial | 1) == 1 &&
      X509_set_version(x509, X509_VERSION_3) == 1 &&
      ASN1_TIME_set(X509_getm_notBefore(x509), system_clock::to_time_t(system_clock::now() - days(1))) &&
      ASN1_TIME_set(X509_getm_notAfter(x509), system_clock::to_time_t(expiry)) &&
      X509_NAME_add_entry_by_NID(X509_get_subject_name(x509), NID_commonName, MBSTRING_UTF8,
                                 reinterpret_cast<const unsigned char*>(common_name.data()),
                                 static_cast<int>(common_name.size()), -1, 0) == 1 &&
      X509_set_issuer_name(x509, X509_get_subject_name(signer.certificate.get())) == 1 &&
      X509_set_pubkey(x509, made.key.get()) == 1 &&
      add_extensions(x509, signer.certificate.get(), extensions) &&
      X509_sign(x509, signer.key.get(), EVP_sha256()) > 0) {
    return made;
  }
  const char* reason = ERR_reason_error_string(ERR_peek_error());
  ERR_clear_error();
  return fail("cannot make a certificate: {}", reason == nullptr ? "OpenSSL gives no reason" : reason);
}

IssuedCertificates::Pair to_pem(const Identity& identity) {
  const Owned<BIO, BIO_free> writer(BIO_new(BIO_s_mem()));
  const auto take = [&] {
    std::string text(BIO_ctrl_pending(writer.get()), '\0');
    BIO_read(writer.get(), text.data(), static_cast<int>(text.size()));
    return text;
  };
  PEM_write_bio_X509(writer.get(), identity.certificate.get());
  std::string certificate = take();
  PEM_write_bio_PrivateKey_traditional(writer.get(), identity.key.get(), nullptr, nullptr, 0, nullptr,
                                       nullptr);
  return {std::move(certificate), take()};
}

}  // namespace

Result<std::string> generate_self_signed(std::string_view common_name) {
  const auto made = make(common_name, system_clock::now() + days(3650), {});
  if (!made) return fail(made.error());
  const auto [certificate, key] = to_pem(*made);
  return certificate + key;
}

Result<IssuedCertificates> issue_under_new_authority(const std::vector<CertificateRequest>& requests,
                                                     std::chrono::sys_seconds expiry) {
  // The key identifiers tell apart two authorities of this name in one file.
  const auto authority = make("tactile-authority", expiry,
                              {{NID_basic_constraints, "critical,CA:TRUE,pathlen:0"},
                               {NID_key_usage, "critical,keyCertSign"},
                               {NID_subject_key_identifier, "hash"}});
  if (!authority) return fail(authority.error());
  IssuedCertificates issued{to_pem(*authority).certificate};
  for (const auto& [names, usage] : requests) {
    const auto leaf = make(names.front(), expiry,
                           {{NID_key_usage, "critical,digitalSignature"},
                            {NID_ext_key_usage, usage},
                            {NID_subject_alt_name, fmt::format("DNS:{}", fmt::join(names, ",DNS:"))},
                            {NID_authority_key_identifier, "keyid:always"}},
                           &*authority);
    if (!leaf) return fail(leaf.error());
    issued.pairs.push_back(to_pem(*leaf));
  }
  return issued;
}

}  // namespace tactile

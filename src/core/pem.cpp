#include "core/pem.hpp"

#include <openssl/decoder.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/provider.h>
#include <openssl/sha.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <memory>
#include <set>
#include <vector>

#include "core/encoding.hpp"
#include "core/owned.hpp"

namespace tactile {
namespace {

constexpr std::size_t kMostBlocks = 256;
/// Of a key pair as it is served. Each is sent to every pod, and each handshake carries its chain.
constexpr std::size_t kMostPairBytes = 64 << 10;
constexpr std::size_t kMostKnownPairs = 50'000;
/// What OpenSSL's security level 2 asks of every key and signature.
constexpr int kSecurityBits = 112;

using OwnedKey = Owned<EVP_PKEY, EVP_PKEY_free>;
using OwnedX509 = Owned<X509, X509_free>;

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

/// Empty if OpenSSL can't encode `object`.
template <typename T>
std::string to_der(const T* object, int (*encode)(const T*, unsigned char**)) {
  std::string der(std::max(0, encode(object, nullptr)), '\0');
  auto* cursor = reinterpret_cast<unsigned char*>(der.data());
  if (!der.empty()) encode(object, &cursor);
  return der;
}

std::string to_pem(std::string_view label, std::string_view der) {
  const std::string digits = base64_encode(der);
  std::string text = fmt::format("-----BEGIN {}-----\n", label);
  for (std::size_t at = 0; at < digits.size(); at += 64) text.append(digits, at, 64) += '\n';
  return text + fmt::format("-----END {}-----\n", label);
}

/// Setting up a decoder costs OpenSSL 3.0 far more than using it, so each thread keeps its own.
class KeyDecoder {
 public:
  KeyDecoder(const char* structure, int selection)
      : context_(
            OSSL_DECODER_CTX_new_for_pkey(&key_, "DER", structure, nullptr, selection, nullptr, nullptr)) {}

  OwnedKey decode(std::string_view der) {
    const unsigned char* cursor = bytes_of(der);
    std::size_t left = der.size();
    OSSL_DECODER_from_data(context_.get(), &cursor, &left);
    OwnedKey key(std::exchange(key_, nullptr));
    return left == 0 ? std::move(key) : nullptr;
  }

 private:
  EVP_PKEY* key_ = nullptr;
  Owned<OSSL_DECODER_CTX, OSSL_DECODER_CTX_free> context_;
};

/// Parsing a certificate sets up a decoder for its key, unless its `library` has no algorithms.
OwnedX509 parse_x509(std::string_view der, OSSL_LIB_CTX* library) {
  X509* x509 = X509_new_ex(library, nullptr);
  const unsigned char* cursor = bytes_of(der);
  const bool parsed = d2i_X509(&x509, &cursor, std::ssize(der)) != nullptr;
  OwnedX509 owned(x509);
  return parsed && cursor == bytes_of(der) + der.size() ? std::move(owned) : nullptr;
}

OSSL_LIB_CTX* library_without_algorithms() {
  static OSSL_LIB_CTX* const library = [] {
    OSSL_LIB_CTX* made = OSSL_LIB_CTX_new();
    OSSL_PROVIDER_load(made, "null");
    return made;
  }();
  return library;
}

struct Certificate {
  std::string der;
  OwnedX509 x509;
  OwnedKey key;
};

struct PrivateKey {
  std::string pem;
  OwnedKey key;
};

struct Contents {
  std::vector<Certificate> certificates;
  std::vector<PrivateKey> keys;
};

/// Refuses what OpenSSL 3.0 would when HAProxy loads the certificate, as a leaf or in a chain.
Result<Certificate> read_certificate(std::string der) {
  thread_local KeyDecoder decoder("SubjectPublicKeyInfo", EVP_PKEY_PUBLIC_KEY);
  OwnedX509 x509 = parse_x509(der, library_without_algorithms());
  if (!x509) return fail("it is damaged");
  OwnedKey key = decoder.decode(to_der(X509_get_X509_PUBKEY(x509.get()), i2d_X509_PUBKEY));
  if (!key) return fail("its public key is damaged or of an unknown type");
  if (EVP_PKEY_get_security_bits(key.get()) < kSecurityBits) {
    return fail("its {}-bit key is too small (RSA needs 2048 bits, EC 224)", EVP_PKEY_get_bits(key.get()));
  }
  const auto well_signed = [](X509* signed_x509) {
    int bits = 0;
    return (X509_get_extension_flags(signed_x509) & EXFLAG_SS) != 0 ||
           (X509_get_signature_info(signed_x509, nullptr, nullptr, &bits, nullptr) == 1 &&
            bits >= kSecurityBits);
  };
  if (!well_signed(x509.get())) {
    // A self-signed certificate is exempt, and OpenSSL needs its algorithms to recognise one.
    const OwnedX509 complete = parse_x509(der, nullptr);
    if (!complete || !well_signed(complete.get())) {
      return fail("its signature ({}) is too weak", OBJ_nid2ln(X509_get_signature_nid(x509.get())));
    }
  }
  return Certificate{std::move(der), std::move(x509), std::move(key)};
}

/// The label follows the content, because tools mislabel keys and OpenSSL trusts labels.
Result<PrivateKey> read_private_key(std::string_view der) {
  thread_local KeyDecoder wrapped("PrivateKeyInfo", OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
  thread_local KeyDecoder bare("type-specific", OSSL_KEYMGMT_SELECT_PRIVATE_KEY);
  const unsigned char* cursor = bytes_of(der);
  const Owned<PKCS8_PRIV_KEY_INFO, PKCS8_PRIV_KEY_INFO_free> pkcs8(
      d2i_PKCS8_PRIV_KEY_INFO(nullptr, &cursor, std::ssize(der)));
  OwnedKey key = (pkcs8 ? wrapped : bare).decode(der);
  if (!key) return fail("it is damaged, or not in PKCS#1, PKCS#8 or SEC 1 form");
  const int type = EVP_PKEY_get_base_id(key.get());
  if (type != EVP_PKEY_RSA && type != EVP_PKEY_RSA_PSS && type != EVP_PKEY_EC && type != EVP_PKEY_ED25519 &&
      type != EVP_PKEY_ED448) {
    return fail("TLS needs an RSA, ECDSA or EdDSA key");
  }
  const char* label = pkcs8 ? "PRIVATE KEY" : (type == EVP_PKEY_EC ? "EC PRIVATE KEY" : "RSA PRIVATE KEY");
  return PrivateKey{to_pem(label, der), std::move(key)};
}

Result<> add_block(std::string_view label, std::string_view body, Contents& contents) {
  const bool is_key = label.ends_with("PRIVATE KEY");
  if (!is_key && label != "CERTIFICATE" && label != "X509 CERTIFICATE") return {};
  if (is_key && (label.starts_with("ENCRYPTED") || body.find(",ENCRYPTED") != std::string_view::npos)) {
    return fail("it is encrypted; store it without a passphrase");
  }
  auto der = base64_decode(body);
  if (!der) return fail(der.error());
  if (is_key) {
    auto key = read_private_key(*der);
    if (!key) return fail(key.error());
    contents.keys.push_back(std::move(*key));
  } else if (std::ranges::count(contents.certificates, *der, &Certificate::der) == 0) {
    auto certificate = read_certificate(std::move(*der));
    if (!certificate) return fail(certificate.error());
    contents.certificates.push_back(std::move(*certificate));
  }
  return {};
}

/// Finds blocks by their markers alone, so line breaks and the text around them don't matter.
Result<Contents> read_blocks(std::string_view rest) {
  static constexpr std::string_view kBegin = "-----BEGIN ";
  static constexpr std::string_view kDashes = "-----";
  Contents contents;
  for (std::size_t number = 1; rest.find(kBegin) != std::string_view::npos; ++number) {
    if (number > kMostBlocks) return fail("there are more than {} PEM blocks", kMostBlocks);
    rest.remove_prefix(rest.find(kBegin) + kBegin.size());
    const std::string_view label = rest.substr(0, rest.find(kDashes));
    rest.remove_prefix(std::min(rest.size(), label.size() + kDashes.size()));
    const std::string_view body = rest.substr(0, rest.find(kDashes));
    rest.remove_prefix(body.size());
    if (!rest.starts_with("-----END ")) return fail("PEM block {} has no END line", number);
    if (const auto added = add_block(label, body, contents); !added) {
      const char* kind = label.ends_with("KEY") ? "private key" : "certificate";
      return fail(added.error().within("the {} in PEM block {}", kind, number));
    }
  }
  return contents;
}

/// Puts the issuer of each certificate right after it. Unrelated ones end up last, in their order.
void order_chain(std::vector<Certificate>& chain) {
  for (auto next = chain.begin() + 1; next != chain.end(); ++next) {
    const X509_NAME* wanted = X509_get_issuer_name((next - 1)->x509.get());
    const auto issuer = std::find_if(next, chain.end(), [&](const Certificate& candidate) {
      return X509_NAME_cmp(X509_get_subject_name(candidate.x509.get()), wanted) == 0;
    });
    if (issuer != chain.end()) std::rotate(next, issuer, issuer + 1);
  }
}

std::vector<std::string> dns_names(const X509* x509) {
  const Owned<GENERAL_NAMES, GENERAL_NAMES_free> all(
      static_cast<GENERAL_NAMES*>(X509_get_ext_d2i(x509, NID_subject_alt_name, nullptr, nullptr)));
  std::vector<std::string> names;
  for (int i = 0; i < sk_GENERAL_NAME_num(all.get()); ++i) {
    const GENERAL_NAME* name = sk_GENERAL_NAME_value(all.get(), i);
    if (name->type != GEN_DNS) continue;
    const unsigned char* bytes = ASN1_STRING_get0_data(name->d.dNSName);
    names.emplace_back(bytes, bytes + ASN1_STRING_length(name->d.dNSName));
  }
  return names;
}

std::string to_pem(const std::vector<Certificate>& certificates) {
  std::string text;
  for (const Certificate& certificate : certificates) text += to_pem("CERTIFICATE", certificate.der);
  return text;
}

Result<KeyPair> normalize(std::string_view pem) {
  auto contents = read_blocks(pem);
  if (!contents) return fail(contents.error());
  auto& [chain, keys] = *contents;
  if (chain.empty()) return fail("there is no PEM certificate");
  if (keys.empty()) return fail("there is no PEM private key");
  for (auto leaf = chain.begin(); leaf != chain.end(); ++leaf) {
    for (const PrivateKey& key : keys) {
      if (EVP_PKEY_eq(leaf->key.get(), key.key.get()) != 1) continue;
      std::rotate(chain.begin(), leaf, leaf + 1);
      order_chain(chain);
      std::string text = to_pem(chain) + key.pem;
      if (text.size() > kMostPairBytes)
        return fail("the key and its chain take over {} KiB", kMostPairBytes >> 10);
      return KeyPair{std::move(text), EVP_PKEY_get0_type_name(key.key.get()), dns_names(chain[0].x509.get())};
    }
  }
  return fail("the private key doesn't match the certificate");
}

/// Empty if there is none.
std::string first_certificate(std::string_view pem) {
  const Owned<BIO, BIO_free> reader(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  unsigned char* bytes = nullptr;
  long size = 0;
  PEM_bytes_read_bio(&bytes, &size, nullptr, PEM_STRING_X509, reader.get(), no_password, nullptr);
  ERR_clear_error();
  std::string der(bytes, bytes + size);
  OPENSSL_free(bytes);
  return der;
}

using Digest = std::array<unsigned char, SHA256_DIGEST_LENGTH>;

Digest digest_of(std::string_view text) {
  Digest digest{};
  SHA256(bytes_of(text), text.size(), digest.data());
  return digest;
}

/// The key pairs that this thread has written afresh, and that have yet to be asked about.
thread_local std::set<Digest> known_good;

}  // namespace

std::string certificate_fingerprint(std::string_view pem) {
  const std::string der = first_certificate(pem);
  if (der.empty()) return {};
  std::array<unsigned char, SHA_DIGEST_LENGTH> digest{};
  SHA1(bytes_of(der), der.size(), digest.data());
  std::string text;
  for (const unsigned char byte : digest) text += fmt::format("{:02X}", byte);
  return text;
}

std::optional<std::chrono::sys_seconds> certificate_expiry(std::string_view pem) {
  const OwnedX509 x509 = parse_x509(first_certificate(pem), library_without_algorithms());
  std::tm time{};
  const bool known = x509 && ASN1_TIME_to_tm(X509_get0_notAfter(x509.get()), &time) == 1;
  ERR_clear_error();
  if (!known) return std::nullopt;
  return std::chrono::sys_seconds(std::chrono::seconds(timegm(&time)));
}

Result<KeyPair> normalize_key_pair(std::string_view pem) {
  auto normalized = normalize(pem);
  ERR_clear_error();  // What is left in the thread's queue would be blamed on its next TLS call.
  if (known_good.size() == kMostKnownPairs) known_good.clear();
  if (normalized) known_good.insert(digest_of(normalized->pem));
  return normalized;
}

Result<> check_key_pair(std::string_view pem) {
  if (known_good.erase(digest_of(pem)) > 0) return {};
  const auto normalized = normalize(pem);
  ERR_clear_error();
  return normalized ? Result<>() : fail(normalized.error());
}

Result<std::string> normalize_authorities(std::string_view pem) {
  const auto contents = read_blocks(pem);
  ERR_clear_error();
  if (!contents) return fail(contents.error());
  if (contents->certificates.empty()) return fail("there is no PEM certificate");
  return to_pem(contents->certificates);
}

}  // namespace tactile

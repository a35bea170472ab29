#include "core/pem.hpp"
#include "core/issuing.hpp"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/rsa.h>

#include "core/helpers.hpp"

namespace tactile {
namespace {

using testing::HasSubstr;
using Key = std::shared_ptr<EVP_PKEY>;

Key ec_key(const char* curve = "P-256") { return {EVP_EC_gen(curve), EVP_PKEY_free}; }
Key rsa_key(int bits) { return {EVP_RSA_gen(bits), EVP_PKEY_free}; }

template <typename Write>
std::string written(Write write) {
  const std::unique_ptr<BIO, decltype(&BIO_free)> bio(BIO_new(BIO_s_mem()), BIO_free);
  EXPECT_EQ(write(bio.get()), 1);
  char* data = nullptr;
  const long size = BIO_get_mem_data(bio.get(), &data);
  return {data, static_cast<std::size_t>(size)};
}

struct Party {
  std::string name;
  Key key = ec_key();

  [[nodiscard]] std::string certified_by(const Party& issuer, const EVP_MD* digest = EVP_sha256()) const {
    const std::unique_ptr<X509, decltype(&X509_free)> x509(X509_new(), X509_free);
    const auto set = [](X509_NAME* field, const std::string& text) {
      X509_NAME_add_entry_by_txt(field, "CN", MBSTRING_ASC,
                                 reinterpret_cast<const unsigned char*>(text.c_str()), -1, -1, 0);
    };
    set(X509_get_subject_name(x509.get()), name);
    set(X509_get_issuer_name(x509.get()), issuer.name);
    X509_gmtime_adj(X509_getm_notBefore(x509.get()), 0);
    X509_gmtime_adj(X509_getm_notAfter(x509.get()), 3600);
    X509_set_pubkey(x509.get(), key.get());
    X509_sign(x509.get(), issuer.key.get(), digest);
    return written([&](BIO* bio) { return PEM_write_bio_X509(bio, x509.get()); });
  }

  [[nodiscard]] std::string private_key(bool pkcs8 = true, const EVP_CIPHER* cipher = nullptr) const {
    std::string passphrase = "passphrase";
    const auto write = pkcs8 ? PEM_write_bio_PrivateKey : PEM_write_bio_PrivateKey_traditional;
    return written(
        [&](BIO* bio) { return write(bio, key.get(), cipher, nullptr, 0, nullptr, passphrase.data()); });
  }
};

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

bool haproxy_loads(const std::string& pem) {
  const ScratchFolder folder;
  const std::string config = folder.write(
      "haproxy.cfg", fmt::format("global\n ssl-security-level 2\nfrontend f\n bind 127.0.0.1:1 ssl crt {}\n",
                                 folder.write("pair.pem", pem)));
  return std::system(fmt::format(".tools/haproxy-3.0/haproxy -c -q -f {} >/dev/null 2>&1", config).c_str()) ==
         0;
}

class Pem : public testing::Test {
 protected:
  const Party root{"root"};
  const Party middle{"middle"};
  const Party site{"site"};
  const std::string root_certificate = root.certified_by(root);
  const std::string middle_certificate = middle.certified_by(root);
  const std::string leaf = site.certified_by(middle);
  const std::string key = site.private_key();
  const std::string clean = leaf + middle_certificate + root_certificate + key;
};

TEST_F(Pem, HoweverItWasSavedGivesTheSameText) {
  const std::string parameters =
      "-----BEGIN EC PARAMETERS-----\nBggqhkjOPQMBBw==\n-----END EC PARAMETERS-----\n";
  for (const std::string& text :
       {clean, replaced(clean, "\n", "\r\n"), replaced(clean, "\n", " \t\n\n  "), replaced(clean, "\n", ""),
        "\xEF\xBB\xBF" + replaced(clean, "-----BEGIN", "Bag Attributes\n-----\n-----BEGIN") + "the end",
        parameters + key + root_certificate + middle_certificate + leaf, clean + clean}) {
    EXPECT_EQ(must(normalize_key_pair(text)).pem, clean) << text;
  }
  EXPECT_TRUE(haproxy_loads(clean));
  EXPECT_EQ(ERR_peek_error(), 0U);
}

TEST_F(Pem, ACheckAgreesWhetherOrNotThePairWasJustWritten) {
  const std::string written = must(normalize_key_pair(clean)).pem;
  EXPECT_EQ(error_of(check_key_pair(leaf + root.private_key())),
            "the private key doesn't match the certificate");
  EXPECT_FALSE(check_key_pair(written.substr(0, written.size() - 100)));
  EXPECT_TRUE(check_key_pair(written));
  EXPECT_TRUE(check_key_pair(written));
}

TEST_F(Pem, AChainHasALimit) {
  std::string text = clean;
  for (int i = 0; i < 200; ++i) text += Party{fmt::format("other {}", i)}.certified_by(root);
  EXPECT_EQ(error_of(normalize_key_pair(text)), "the key and its chain take over 64 KiB");
}

TEST_F(Pem, ABundleOfAuthoritiesKeepsOnlyCertificates) {
  EXPECT_EQ(must(normalize_authorities(replaced(root_certificate + key + middle_certificate, "\n", "\r\n"))),
            root_certificate + middle_certificate);
  EXPECT_EQ(normalize_authorities(key).error().message, "there is no PEM certificate");
}

TEST_F(Pem, TakesEveryKindOfKeyWhateverItsLabel) {
  for (const Party& party : {Party{"rsa", rsa_key(2048)}, Party{"ec", ec_key("P-384")}}) {
    const std::string certificate = party.certified_by(root);
    for (const bool pkcs8 : {true, false}) {
      const std::string pair = certificate + party.private_key(pkcs8);
      EXPECT_EQ(must(normalize_key_pair(pair)).pem, pair);
      EXPECT_EQ(must(normalize_key_pair(replaced(pair, "PRIVATE KEY", "ODD PRIVATE KEY"))).pem, pair);
      EXPECT_TRUE(haproxy_loads(pair));
    }
  }
  const Party edwards{"ed", {EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"), EVP_PKEY_free}};
  EXPECT_TRUE(
      haproxy_loads(must(normalize_key_pair(edwards.certified_by(root) + edwards.private_key())).pem));
}

TEST_F(Pem, RefusesIncompleteAndDamagedPairsWithoutQuotingThem) {
  const std::string public_only = replaced(
      written([&](BIO* bio) { return PEM_write_bio_PUBKEY(bio, site.key.get()); }), "PUBLIC", "PRIVATE");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "there is no PEM certificate"},
      {key, "there is no PEM certificate"},
      {leaf, "there is no PEM private key"},
      {leaf + root.private_key(), "the private key doesn't match the certificate"},
      {leaf + key.substr(0, 100), "PEM block 2 has no END line"},
      {leaf.substr(0, 100) + key, "PEM block 1 has no END line"},
      {replaced(leaf, "-\nMI", "-\n!I") + key, "the certificate in PEM block 1: invalid base64"},
      {replaced(leaf, "-\nMI", "-\nAA") + key, "the certificate in PEM block 1: it is damaged"},
      {leaf + public_only,
       "the private key in PEM block 2: it is damaged, or not in PKCS#1, PKCS#8 or SEC 1 form"}};
  for (const auto& [text, error] : cases) EXPECT_EQ(error_of(normalize_key_pair(text)), error);
  for (const bool pkcs8 : {true, false}) {
    EXPECT_THAT(error_of(normalize_key_pair(leaf + site.private_key(pkcs8, EVP_aes_128_cbc()))),
                HasSubstr("encrypted"));
  }
  EXPECT_EQ(must(normalize_key_pair(clean)).pem, clean);
}

TEST_F(Pem, RefusesTheSmallKeysThatHaproxyDoes) {
  const Party small{"small", rsa_key(1024)};
  const Party short_curve{"short", ec_key("P-192")};
  for (const std::string& text :
       {small.certified_by(root) + small.private_key(),
        short_curve.certified_by(root) + short_curve.private_key(), leaf + small.certified_by(root) + key}) {
    EXPECT_THAT(error_of(normalize_key_pair(text)), HasSubstr("-bit key is too small"));
    EXPECT_FALSE(haproxy_loads(text));
  }
}

// OpenSSL 3.0 refuses these. Not every build of HAProxy does, so HAProxy is no judge here.
TEST_F(Pem, RefusesWeakSignaturesUnlessSelfSigned) {
  EXPECT_THAT(error_of(normalize_key_pair(site.certified_by(middle, EVP_sha1()) + key)),
              HasSubstr("block 1: its signature (ecdsa-with-SHA1) is too weak"));
  const Party namesake{"root", rsa_key(1024)};
  for (const std::string& link :
       {middle.certified_by(root, EVP_sha1()), root.certified_by(namesake, EVP_sha1())}) {
    EXPECT_THAT(error_of(normalize_key_pair(leaf + link + key)), HasSubstr("block 2: its signature"));
  }
  EXPECT_TRUE(haproxy_loads(must(normalize_key_pair(leaf + root.certified_by(root, EVP_sha1()) + key)).pem));
}

TEST_F(Pem, GeneratesAPairThatHaproxyLoads) {
  const std::string pair = must(generate_self_signed("tactile"));
  EXPECT_EQ(must(normalize_key_pair(pair)).pem, pair);
  EXPECT_TRUE(haproxy_loads(pair));
  EXPECT_THAT(error_of(generate_self_signed(std::string(100, 'x'))), HasSubstr("too long"));
}

}  // namespace
}  // namespace tactile

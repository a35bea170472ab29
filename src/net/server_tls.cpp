#include "net/server_tls.hpp"

#include <openssl/ssl.h>

#include "core/disk.hpp"
#include "core/log.hpp"
#include "net/mutual_tls.hpp"

namespace tactile::net {
namespace {

constexpr auto kRereadInterval = std::chrono::milliseconds(200);

}  // namespace

Result<std::shared_ptr<ServerTls>> ServerTls::open(std::filesystem::path folder) {
  std::shared_ptr<ServerTls> made(new ServerTls(std::move(folder)));
  if (const auto loaded = made->load(); !loaded) return fail(loaded.error());
  return made;
}

Result<> ServerTls::load() {
  read_at_ = Clock::now();
  const std::filesystem::path certificate = folder_ / TlsFiles::kCertificate;
  const std::filesystem::path key = folder_ / TlsFiles::kKey;
  std::string text;
  for (const auto& file : {certificate, key}) {
    const auto read = read_file(file);
    if (!read) return fail(read.error());
    text += *read;
  }
  if (std::exchange(text_, text) == text && context_) return {};

  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // Without it, OpenSSL would ask the terminal.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char*, int, int, void*) { return -1; });
  if (SSL_CTX_use_certificate_chain_file(context.get(), certificate.c_str()) != 1) {
    return fail("{} holds no usable PEM certificate: {}", certificate.string(), take_tls_error());
  }
  if (SSL_CTX_use_PrivateKey_file(context.get(), key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1) {
    return fail("{} holds no unencrypted PEM key for the certificate: {}", key.string(), take_tls_error());
  }
  context_ = std::move(context);
  return {};
}

SSL_CTX* ServerTls::take_context() {
  if (Clock::now() > read_at_ + kRereadInterval) {
    if (const auto loaded = load(); !loaded) {
      log::error("the certificate is bad; the one in use stays", {{"error", loaded.error().message}});
    }
  }
  SSL_CTX_up_ref(context_.get());
  return context_.get();
}

}  // namespace tactile::net

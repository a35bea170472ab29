#include "net/server_tls.hpp"

#include <openssl/ssl.h>

#include "core/disk.hpp"
#include "core/log.hpp"

namespace tactile::net {
namespace {

constexpr auto kRereadInterval = std::chrono::milliseconds(200);

}  // namespace

Result<std::shared_ptr<ServerTls>> ServerTls::open(std::filesystem::path folder) {
  auto made = std::make_shared<ServerTls>();
  made->folder_ = std::move(folder);
  if (const auto loaded = made->read_folder(); !loaded) return fail(loaded.error());
  return made;
}

Result<> ServerTls::read_folder() {
  read_at_ = Clock::now();
  const auto certificate = read_file(folder_ / TlsFiles::kCertificate);
  if (!certificate) return fail(certificate.error());
  const auto key = read_file(folder_ / TlsFiles::kKey);
  if (!key) return fail(key.error());
  const TlsFiles files{.certificate = *certificate, .key = *key};
  if (std::exchange(last_read_, files) == files && context_) return {};
  if (const auto used = use(files); !used) return fail(used.error().within("{}", folder_.string()));
  return {};
}

Result<> ServerTls::use(const TlsFiles& files) {
  std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  auto used = use_identity(context.get(), files);
  if (used) context_ = std::move(context);
  return used;
}

SSL_CTX* ServerTls::take_context() {
  if (!folder_.empty() && Clock::now() > read_at_ + kRereadInterval) {
    if (const auto loaded = read_folder(); !loaded) {
      log::error("the certificate is bad; the one in use stays", {{"error", loaded.error().message}});
    }
  }
  SSL_CTX_up_ref(context_.get());
  return context_.get();
}

}  // namespace tactile::net

#include "controller/admission/paths.hpp"

#include <openssl/crypto.h>

#include "core/disk.hpp"
#include "core/encoding.hpp"

namespace tactile::controller {
namespace {

constexpr std::size_t kShortestToken = 16;

}  // namespace

Result<WebhookPaths> WebhookPaths::read(const std::filesystem::path& cert_dir) {
  const std::filesystem::path file = cert_dir / "token";
  const auto text = read_file(file);
  const std::string token = text ? text->substr(0, text->find_last_not_of(" \t\r\n") + 1) : "";
  if (token.size() >= kShortestToken) return WebhookPaths(token);
  return fail("{}; make it with `openssl rand -hex 32`",
              text ? fmt::format("{} must hold at least {} random characters", file.string(), kShortestToken)
                   : text.error().message);
}

std::string WebhookPaths::of_resource(std::string_view resource) const {
  // A Service's path takes only lower-case names, and a resource's key may be anything.
  return path_for("/resources/" + sha256(resource).substr(0, 8));
}

std::string WebhookPaths::path_for(const std::string& start) const {
  return start + "/" + sha256(start + " " + token_).substr(0, 32);
}

bool WebhookPaths::same(std::string_view a, std::string_view b) {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

}  // namespace tactile::controller

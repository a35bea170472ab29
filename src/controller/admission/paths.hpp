#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "core/result.hpp"

namespace tactile::controller {

/// An API server shows a webhook no credentials, yet a trial reads the cluster's data and runs HAProxy. So
/// each path holds a secret of its own, which only those who may read the webhooks' registration see.
class WebhookPaths {
 public:
  /// From the file `token` in that folder.
  static Result<WebhookPaths> read(const std::filesystem::path& cert_dir);
  /// From any text that is hard to guess, such as a private key. The paths give nothing of it away.
  static WebhookPaths from_secret(std::string secret) { return WebhookPaths(std::move(secret)); }

  [[nodiscard]] std::string of_configuration() const { return path_for("/configuration"); }
  /// `resource` is a key of `watchedResources`.
  [[nodiscard]] std::string of_resource(std::string_view resource) const;
  /// In constant time.
  static bool same(std::string_view a, std::string_view b);

 private:
  explicit WebhookPaths(std::string token) : token_(std::move(token)) {}
  [[nodiscard]] std::string path_for(const std::string& start) const;
  std::string token_;
};

}  // namespace tactile::controller

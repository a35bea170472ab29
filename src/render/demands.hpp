#pragma once

#include <chrono>
#include <map>
#include <string>

#include "render/effects.hpp"

/// The inputs that are fetched only once a template reads them.
namespace tactile::render {

/// The arguments of an `http.fetch`.
struct UrlRequest {
  std::string url;
  std::chrono::milliseconds interval = std::chrono::minutes(1);
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  std::size_t max_bytes = std::size_t{8} << 20;
  /// A Secret in the controller's namespace, or empty.
  std::string auth_secret;
  /// The URL holds outside text, so it may lead only to the allowed origins.
  bool restricted = false;
  /// Some of it comes from a Secret.
  bool confidential = false;

  /// For messages: without the user, the password and the query, which may be secret.
  [[nodiscard]] std::string shown() const {
    const std::size_t host = url.find("//") == std::string::npos ? 0 : url.find("//") + 2;
    if (confidential) return url.substr(0, host) + "<secret>";
    // A password may hold any character, so all before the last "@" goes.
    const std::size_t at = url.rfind('@');
    const bool has_at = at != std::string::npos && at >= host;
    if (has_at && url.find_first_of("?#") < at) return url.substr(0, host) + "<secret>";
    const std::string rest = url.substr(has_at ? at + 1 : host);
    return url.substr(0, host) + rest.substr(0, rest.find_first_of("?#"));
  }
  auto operator<=>(const UrlRequest&) const = default;
};

struct UrlAnswer {
  /// Undefined if there is none.
  Value body;
  /// Why there is none. Empty while the first answer is awaited.
  std::string error;
  /// Its origin isn't allowed, which no default makes up for.
  bool forbidden = false;
  /// The first answer is slow in coming, so a start need no longer wait for it where there is a default.
  bool late = false;
};

/// What templates began to read (true), or no longer do.
struct Demands {
  std::map<UrlRequest, bool> urls;
  /// Of on-demand resources.
  std::map<ObjectRef, bool> objects;

  [[nodiscard]] bool empty() const { return urls.empty() && objects.empty(); }
};

}  // namespace tactile::render

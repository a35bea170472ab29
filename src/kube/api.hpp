#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "core/value.hpp"
#include "net/http_client.hpp"
#include "store/change.hpp"

/// The Kubernetes API's requests and errors, without any I/O.
namespace tactile::kube {

/// Any kind of object, built in or custom.
struct Resource {
  /// "v1" or "group/version".
  std::string api_version;
  std::string plural;

  /// Empty for the core group.
  [[nodiscard]] std::string group() const;
  [[nodiscard]] std::string version() const { return api_version.substr(api_version.find('/') + 1); }
  /// As kubectl and RBAC name it: "services", "ingresses.networking.k8s.io".
  [[nodiscard]] std::string to_string() const;
};

/// `apply` is a server-side apply, which RBAC knows as `patch`.
enum class Verb : std::uint8_t { list, watch, get, create, update, apply, remove };

struct Request {
  Verb verb;
  Resource resource;
  /// With no namespace, all namespaces or none. With no name, the collection.
  store::ObjectKey object;
  std::string subresource;
  /// Empty values are left out.
  std::map<std::string, std::string> query;
  /// JSON.
  std::string body;
  /// For the whole request; for a watch, for each silence in it.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  /// Of a list: asks for the objects' metadata alone.
  bool metadata_only = false;

  /// Without credentials.
  [[nodiscard]] net::HttpRequest to_http(const std::string& server) const;
};

/// HTTP status codes that callers act on.
inline constexpr int kBadRequest = 400;
inline constexpr int kUnauthorized = 401;
inline constexpr int kForbidden = 403;
inline constexpr int kNotFound = 404;
inline constexpr int kConflict = 409;
inline constexpr int kGone = 410;
inline constexpr int kTooManyRequests = 429;

struct ApiError {
  /// The HTTP status, or 0 if no usable answer came.
  int code = 0;
  /// Names the verb and the resource.
  std::string message;
  /// How long the server asks to be left alone.
  std::chrono::seconds retry_after{0};
  /// The server can't go on from the `resourceVersion` or `continue` token given.
  bool needs_fresh_list = false;

  static ApiError of(const Request& request, std::string_view cause);
  /// From a `Status` object, as an ERROR event of a watch holds it.
  static ApiError of_status(const Request& request, const Value& status);
  static ApiError of_response(const Request& request, const net::HttpResponse& response);

  /// Whether the same request could succeed later.
  [[nodiscard]] bool may_pass() const;
};

}  // namespace tactile::kube

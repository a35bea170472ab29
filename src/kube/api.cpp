#include "kube/api.hpp"

#include <algorithm>
#include <array>

#include "core/json.hpp"

namespace tactile::kube {
namespace {

struct VerbForms {
  std::string_view rbac;
  std::string_view method;
  std::string_view content_type;
};

const VerbForms& forms_of(Verb verb) {
  static constexpr std::array<VerbForms, 7> kForms{{{"list", "GET", ""},
                                                    {"watch", "GET", ""},
                                                    {"get", "GET", ""},
                                                    {"create", "POST", "application/json"},
                                                    {"update", "PUT", "application/json"},
                                                    {"patch", "PATCH", "application/apply-patch+yaml"},
                                                    {"delete", "DELETE", "application/json"}}};
  return kForms.at(static_cast<std::size_t>(verb));
}

/// Holds a page of objects that are each as large as etcd allows.
constexpr std::size_t kMaxListBytes = std::size_t{1} << 30;
/// A server that asks for more can't stall us for good.
constexpr std::chrono::seconds kLongestRetryAfter{300};

std::string resource_name(const Request& request) {
  return request.resource.to_string() + (request.subresource.empty() ? "" : "/" + request.subresource);
}

/// An extension's server may know no such form, and then sends whole objects.
std::string accepted_types(const Request& request) {
  if (!request.metadata_only) return "application/json";
  return fmt::format("application/json;as={}List;g=meta.k8s.io;v=v1,application/json", store::kStubKind);
}

}  // namespace

std::string Resource::group() const {
  const std::size_t slash = api_version.find('/');
  return slash == std::string::npos ? "" : api_version.substr(0, slash);
}

std::string Resource::to_string() const { return group().empty() ? plural : plural + "." + group(); }

net::HttpRequest Request::to_http(const std::string& server) const {
  const VerbForms& forms = forms_of(verb);
  net::HttpRequest http{.method = std::string(forms.method),
                        .url = server,
                        .headers = {"Accept: " + accepted_types(*this), "User-Agent: tactile"},
                        .body = body,
                        .timeout = timeout};
  if (!forms.content_type.empty())
    http.headers.push_back(fmt::format("Content-Type: {}", forms.content_type));
  if (verb == Verb::list) http.max_response_bytes = kMaxListBytes;

  http.url +=
      (resource.api_version.find('/') == std::string::npos ? "/api/" : "/apis/") + resource.api_version;
  if (!object.ns.empty()) http.url += "/namespaces/" + net::url_encode(object.ns);
  for (const std::string& segment : {resource.plural, object.name, subresource}) {
    if (!segment.empty()) http.url += "/" + net::url_encode(segment);
  }
  auto parameters = query;
  if (verb == Verb::watch) parameters["watch"] = "true";
  char separator = '?';
  for (const auto& [name, value] : parameters) {
    if (!value.empty()) http.url += std::exchange(separator, '&') + name + "=" + net::url_encode(value);
  }
  return http;
}

ApiError ApiError::of(const Request& request, std::string_view cause) {
  const std::string object = request.object.name.empty() ? "" : " " + request.object.to_string();
  return {.message = fmt::format("cannot {} {}{}: {}", forms_of(request.verb).rbac, resource_name(request),
                                 object, cause)};
}

ApiError ApiError::of_status(const Request& request, const Value& status) {
  const int code = static_cast<int>(status["code"].as_int());
  std::string cause = fmt::format("HTTP {}", code);
  const std::string_view message = status["message"].as_string();
  // What the server says of a Secret that it refuses may quote a value.
  const bool confidential = request.resource.to_string() == "secrets" && !request.body.empty() &&
                            code != kForbidden && code != kNotFound;
  if (!message.empty() && !confidential) cause += fmt::format(": {}", message);
  if (code == kNotFound && request.verb == Verb::list) {
    cause += fmt::format(" (is {} installed, with these resources?)", request.resource.api_version);
  }

  ApiError error = of(request, cause);
  // The server calls a body that doesn't fit the schema its own error.
  error.code = message.starts_with("failed to create typed patch object") ? kBadRequest : code;
  error.retry_after =
      std::min(std::chrono::seconds(status["details"]["retryAfterSeconds"].as_int()), kLongestRetryAfter);
  error.needs_fresh_list =
      code == kGone || std::ranges::any_of(status["details"]["causes"].items(), [](const Value& item) {
        return item["reason"].as_string() == "ResourceVersionTooLarge";
      });
  return error;
}

ApiError ApiError::of_response(const Request& request, const net::HttpResponse& response) {
  // Proxies, and the server's own flow control, answer with something else than a Status.
  const auto body = parse_json(response.body);
  const Value status = body && body->is_map() ? *body : Value::map();
  ApiError error = of_status(request, status.with("code", response.status));
  error.retry_after = std::clamp(response.retry_after, error.retry_after, kLongestRetryAfter);
  return error;
}

bool ApiError::may_pass() const {
  return code / 100 != 4 || code == kUnauthorized || code == kForbidden || code == kTooManyRequests;
}

}  // namespace tactile::kube

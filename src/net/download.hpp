#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "net/http_client.hpp"

namespace tactile::net {

/// A GET that follows redirects, and looks at where each one leads. It has connections of its own, so that a
/// server that hangs delays nothing else. Destroying it calls it off. Loop thread only.
class Download {
 public:
  struct Options {
    std::string url;
    /// Sent only to the origin of `url`.
    std::string authorization;
    /// PEM text that replaces the system's authorities.
    std::string authorities;
    /// Of the content at hand. A 304 then says that it is still good.
    std::string etag;
    /// For all the requests together.
    std::chrono::milliseconds timeout{0};
    std::size_t max_bytes = 0;
    /// If set, the only origins that it may ask, as `origin_of` writes them.
    std::optional<std::set<std::string>> allowed_origins;
  };
  struct Failure {
    std::string message;
    /// It would have had to ask an origin that isn't allowed.
    bool forbidden = false;
  };
  /// With a response of status 200 or 304. It runs from the loop, and may destroy the download.
  using OnDone = std::function<void(Result<HttpResponse, Failure>)>;

  Download(EventLoop& loop, Options options, OnDone on_done);

 private:
  void ask(const std::string& url);
  void on_response(Result<HttpResponse> response);
  void finish(Result<HttpResponse, Failure> outcome);

  Options options_;
  OnDone on_done_;
  Clock::time_point deadline_;
  std::string first_origin_;
  std::string last_origin_;
  int redirects_ = 0;
  HttpClient client_;
  HttpClient::Handle exchange_;
  Timer later_;
};

}  // namespace tactile::net

#include "net/download.hpp"

namespace tactile::net {
namespace {

constexpr int kMaxRedirects = 5;

auto failure(std::string message, bool forbidden = false) {
  return std::unexpected(Download::Failure{std::move(message), forbidden});
}

}  // namespace

Download::Download(EventLoop& loop, Options options, OnDone on_done)
    : options_(std::move(options)),
      on_done_(std::move(on_done)),
      deadline_(Clock::now() + options_.timeout),
      client_(loop),
      later_(loop) {
  ask(options_.url);
}

void Download::ask(const std::string& url) {
  const auto origin = origin_of(url);
  if (!origin) return finish(failure(origin.error().message, options_.allowed_origins.has_value()));
  if (options_.allowed_origins && !options_.allowed_origins->contains(*origin)) {
    return finish(failure(
        fmt::format("{}{} is not an allowed origin", redirects_ > 0 ? "its redirect to " : "", *origin),
        true));
  }
  if (last_origin_.starts_with("https:") && origin->starts_with("http:")) {
    return finish(failure("it redirects from HTTPS to HTTP"));
  }
  last_origin_ = *origin;
  if (first_origin_.empty()) first_origin_ = *origin;

  HttpRequest request{.url = url,
                      .headers = {"User-Agent: tactile"},
                      .connection = {.authorities = options_.authorities},
                      .timeout = std::chrono::ceil<std::chrono::milliseconds>(deadline_ - Clock::now()),
                      .max_response_bytes = options_.max_bytes};
  if (!options_.etag.empty()) request.headers.push_back("If-None-Match: " + options_.etag);
  if (!options_.authorization.empty() && *origin == first_origin_) {
    request.headers.push_back("Authorization: " + options_.authorization);
  }
  if (request.timeout.count() <= 0) return finish(failure("its redirects took too long"));
  exchange_ = client_.send(std::move(request), [this](auto response) { on_response(std::move(response)); });
}

void Download::on_response(Result<HttpResponse> response) {
  if (!response) return finish(failure(response.error().message));
  if (response->status == 200 || (response->status == 304 && !options_.etag.empty())) {
    return finish(*std::move(response));
  }
  if (response->location.empty()) return finish(failure(fmt::format("HTTP {}", response->status)));
  if (++redirects_ > kMaxRedirects)
    return finish(failure(fmt::format("it redirects more than {} times", kMaxRedirects)));
  ask(response->location);
}

/// Later, since a callback of the client must not destroy it.
void Download::finish(Result<HttpResponse, Failure> outcome) {
  later_.start({},
               [on_done = on_done_, outcome = std::move(outcome)]() mutable { on_done(std::move(outcome)); });
}

}  // namespace tactile::net

#include "controller/resources/http_store.hpp"

#include "controller/events/configuration.hpp"
#include "core/encoding.hpp"
#include "core/json.hpp"

namespace tactile::controller {
namespace {

constexpr std::chrono::milliseconds kFirstRetry{500};
constexpr std::chrono::milliseconds kLongestRetry{30'000};
/// How long a start waits for a URL that has a default.
constexpr std::chrono::seconds kPatience{1};
/// Of URLs with outside text, whose number tenants decide.
constexpr std::size_t kMostDownloads = 16;
constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

/// Without the line end that `echo` and editors add.
std::string text_of(const Value& encoded) {
  std::string text = base64_decode(encoded.as_string()).value_or("");
  text.erase(text.find_last_not_of("\r\n") + 1);
  return text;
}

std::string authorization_in(const Value& data) {
  if (data["token"].is_string()) return "Bearer " + text_of(data["token"]);
  if (!data["username"].is_string()) return "";
  return "Basic " + base64_encode(text_of(data["username"]) + ":" + text_of(data["password"]));
}

}  // namespace

HTTPStore::Source::Source(net::EventLoop& loop, std::chrono::milliseconds interval)
    : timer(loop),
      retries(std::min(kFirstRetry, interval), std::min(kLongestRetry, interval)),
      retrials(std::min(2 * kFirstRetry, interval), interval),
      patience(loop) {}

HTTPStore::HTTPStore(Context& context, kube::Client& client, const config::Config& config, std::string ns,
                     UrlMemory inherited)
    : Component(context), client_(client), ns_(std::move(ns)), inherited_(std::move(inherited)) {
  for (const std::string& written : config.allowed_origins) {
    if (const auto origin = net::origin_of(written)) allowed_origins_.insert(*origin);
  }
  on(&HTTPStore::follow);
  on<ConfigActivatedEvent>([this](const auto& /*event*/) { inherited_ = {}; });
  on<HTTPResourceAcceptedEvent>([this](const auto& event) {
    const auto found = sources_.find(event.data.request);
    if (found == sources_.end()) return;
    found->second.retrials.reset();
    memory_.keep(event.data.request, event.data.body);
  });
  // Something else may have been to blame, so the same content gets another trial.
  on<HTTPResourceRejectedEvent>([this](const auto& event) {
    const auto found = sources_.find(event.data.request);
    if (found == sources_.end()) return;
    Source& source = found->second;
    source.etag = source.digest = "";
    source.timer.start(source.retrials.next(), [this, &entry = *found] { refresh(entry); });
  });
}

void HTTPStore::follow(const Event<DemandsChangedEvent>& event) {
  for (const auto& [request, wanted] : event.data.demands.urls) {
    sources_.erase(request);
    std::erase_if(waiting_, [&](const auto& waiting) { return waiting.first == request; });
    end_download(request);
    memory_.forget(request);
    if (wanted) start(*sources_.try_emplace(request, context().loop(), request.interval).first);
  }
}

void HTTPStore::start(Entry& entry) {
  auto& [request, source] = entry;
  if (const Value body = inherited_.find(request); !body.is_undefined()) {
    source.digest = sha256(body.as_string());
    bus().publish(HTTPResourceUpdatedEvent{request, {.body = body}});
    // Only once it has shipped is it the content to go back to.
    return source.timer.start(std::min<net::Clock::duration>(request.interval, kLongestRetry),
                              [this, &entry] { refresh(entry); });
  }
  source.patience.start(
      kPatience, [this, &entry] { bus().publish(HTTPResourceUpdatedEvent{entry.first, {.late = true}}); });
  refresh(entry);
}

void HTTPStore::refresh(Entry& entry) {
  const std::string& name = entry.first.auth_secret;
  if (name.empty()) return download(entry, {});
  entry.second.secret = client_.send(
      {.verb = kube::Verb::get, .resource = {"v1", "secrets"}, .object = {ns_, name}},
      [this, &entry, name](const Result<std::string, kube::ApiError>& answer) {
        if (!answer) return report(entry, {answer.error().message});
        const Value data = parse_json(*answer).value_or(Value())["data"];
        if (authorization_in(data).empty() && !data["ca.crt"].is_string()) {
          return report(entry, {fmt::format("Secret {}/{} has no token, username or ca.crt", ns_, name)});
        }
        download(entry, data);
      });
}

void HTTPStore::download(Entry& entry, const Value& secret_data) {
  const render::UrlRequest& request = entry.first;
  if (request.restricted) {
    if (under_way_.size() == kMostDownloads) return waiting_.push_back({request, secret_data});
    under_way_.insert(request);
  }
  net::Download::Options options{.url = request.url,
                                 .authorization = authorization_in(secret_data),
                                 .authorities = text_of(secret_data["ca.crt"]),
                                 .etag = entry.second.etag,
                                 .timeout = request.timeout,
                                 .max_bytes = request.max_bytes};
  if (request.restricted) options.allowed_origins = allowed_origins_;
  entry.second.download.emplace(context().loop(), std::move(options), [this, &entry](const auto& outcome) {
    entry.second.download.reset();
    end_download(entry.first);
    outcome ? succeed(entry, *outcome) : report(entry, outcome.error());
  });
}

void HTTPStore::end_download(const render::UrlRequest& request) {
  if (under_way_.erase(request) == 0 || waiting_.empty()) return;
  const auto [next, secret_data] = std::move(waiting_.front());
  waiting_.pop_front();
  download(*sources_.find(next), secret_data);
}

void HTTPStore::succeed(Entry& entry, const net::HttpResponse& response) {
  auto& [request, source] = entry;
  source.patience.cancel();
  source.error.clear();
  source.retries.reset();
  source.timer.start(request.interval, [this, &entry] { refresh(entry); });
  if (response.status != 200) return;
  source.etag = response.etag;
  std::string_view body = response.body;
  if (body.starts_with(kByteOrderMark)) body.remove_prefix(kByteOrderMark.size());
  if (const std::string digest = sha256(body); std::exchange(source.digest, digest) != digest) {
    bus().publish(HTTPResourceUpdatedEvent{request, {.body = body}});
  }
}

void HTTPStore::report(Entry& entry, const net::Download::Failure& failure) {
  auto& [request, source] = entry;
  source.patience.cancel();
  source.timer.start(failure.forbidden ? request.interval : source.retries.next(),
                     [this, &entry] { refresh(entry); });
  if (std::exchange(source.error, failure.message) == failure.message) return;
  bus().publish(
      HTTPResourceUpdatedEvent{request, {.error = failure.message, .forbidden = failure.forbidden}});
}

}  // namespace tactile::controller

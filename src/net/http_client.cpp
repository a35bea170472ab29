#include "net/http_client.hpp"

#include <curl/curl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>
#include <utility>

#include "core/owned.hpp"

namespace tactile::net {
namespace {

constexpr long kConnectSeconds = 10;
constexpr long kKeepAliveIdleSeconds = 5;
constexpr long kKeepAliveIntervalSeconds = 2;
/// A peer that has acknowledged neither data nor a keep-alive for this long has vanished.
constexpr unsigned kSilentPeerMilliseconds = 15'000;

using CurlText = Owned<char, curl_free>;
using CurlUrl = Owned<CURLU, curl_url_cleanup>;
using CurlList = Owned<curl_slist, curl_slist_free_all>;

void append(CurlList& list, const std::string& item) {
  list.reset(curl_slist_append(list.release(), item.c_str()));
}

std::string part_of(const CurlUrl& url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url.get(), part, &text, part == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
  const CurlText owned(text);
  return text != nullptr ? text : "";
}

bool is_loopback(std::string_view host) {
  return host == "localhost" || host == "[::1]" ||
         (host.starts_with("127.") && host.find_first_not_of("0123456789.") == std::string_view::npos);
}

int limit_silence(void* /*unused*/, curl_socket_t socket, curlsocktype /*purpose*/) {
  ::setsockopt(socket, IPPROTO_TCP, TCP_USER_TIMEOUT, &kSilentPeerMilliseconds,
               sizeof kSilentPeerMilliseconds);
  return CURL_SOCKOPT_OK;
}

/// As in "Failed to connect to HOST port 80 after 3 ms: …". With it, no failure would equal the one before.
std::string without_duration(std::string message) {
  constexpr std::string_view kAfter = " after ";
  const std::size_t start = message.find(kAfter);
  if (start == std::string::npos) return message;
  const std::size_t unit = message.find_first_not_of("0123456789", start + kAfter.size());
  if (unit == std::string::npos || message.compare(unit, 2, " m") != 0) return message;
  return message.erase(start, message.find_first_of(" :", unit + 1) - start);
}

bool breaks_a_header(const std::string& header) {
  return header.find_first_of(std::string_view("\r\n\0", 3)) != std::string::npos;
}

}  // namespace

std::string url_encode(std::string_view text) {
  if (text.empty()) return {};
  return CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size()))).get();
}

Result<std::string> origin_of(const std::string& url) {
  const CurlUrl parsed(curl_url());
  const auto code = url.find('\0') == std::string::npos
                        ? curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0)
                        : CURLUE_MALFORMED_INPUT;
  if (code != CURLUE_OK) return fail("bad URL: {}", curl_url_strerror(code));
  const std::string scheme = part_of(parsed, CURLUPART_SCHEME);
  if (scheme != "http" && scheme != "https") return fail("bad URL: the scheme must be http or https");
  std::string origin =
      fmt::format("{}://{}:{}", scheme, part_of(parsed, CURLUPART_HOST), part_of(parsed, CURLUPART_PORT));
  std::ranges::transform(origin, origin.begin(), [](unsigned char c) { return std::tolower(c); });
  return origin;
}

/// Drives libcurl's multi interface from the loop.
class HttpClient::Pool {
 public:
  explicit Pool(EventLoop& loop) : loop_(loop), timer_(loop) {
    [[maybe_unused]] static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
    open();
  }
  ~Pool() { curl_multi_cleanup(multi_); }

  EventLoop& loop() { return loop_; }
  void add(Exchange& exchange);
  void remove(Exchange& exchange);
  /// libcurl forbids most calls from inside its own callbacks, so ours run after it has returned.
  void deliver_later(const Handle& exchange) { due_.push_back(exchange); }
  void abandon_connections(const Error& reason);

 private:
  void open();
  void drive(curl_socket_t socket, int readiness);
  void deliver();
  static int on_socket(CURL* easy, curl_socket_t socket, int what, void* pool, void* unused);
  static int on_timeout(CURLM* multi, long milliseconds, void* pool);

  EventLoop& loop_;
  CURLM* multi_ = nullptr;
  Timer timer_;
  std::map<curl_socket_t, DescriptorWatch> sockets_;
  std::map<CURL*, Exchange*> running_;
  std::vector<std::weak_ptr<Exchange>> due_;
};

class HttpClient::Exchange : public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Pool& pool, HttpRequest request, OnDone on_done, OnData on_data)
      : pool_(pool),
        request_(std::move(request)),
        on_done_(std::move(on_done)),
        on_data_(std::move(on_data)),
        deadline_(pool.loop()) {}
  ~Exchange() { pool_.remove(*this); }

  CURL* easy() { return easy_.get(); }

  void start() {
    if (auto configured = configure(); !configured) {
      deadline_.start({},
                      [this, error = configured.error()] { std::exchange(on_done_, nullptr)(fail(error)); });
      return;
    }
    pool_.add(*this);
    watch_deadline();
  }

  void finish(CURLcode code) {
    if (code == CURLE_OK) return finish(Result<>());
    if (too_large_) return finish(fail("the response is larger than {} bytes", request_.max_response_bytes));
    finish(fail("{}", detail_[0] != '\0' ? without_duration(detail_.data()) : curl_easy_strerror(code)));
  }

  void finish(Result<> outcome) {
    outcome_ = std::move(outcome);
    deadline_.cancel();
    pool_.remove(*this);
    pool_.deliver_later(shared_from_this());
  }

  void deliver_data() {
    if (!streamed_.empty()) on_data_(std::exchange(streamed_, {}));
  }

  void deliver_outcome() {
    if (!outcome_ || !on_done_) return;
    const OnDone on_done = std::exchange(on_done_, nullptr);
    if (!*outcome_) return on_done(fail(outcome_->error()));
    curl_off_t retry_after = 0;
    curl_easy_getinfo(easy(), CURLINFO_RETRY_AFTER, &retry_after);
    curl_header* etag = nullptr;
    curl_easy_header(easy(), "ETag", 0, CURLH_HEADER, -1, &etag);
    const char* location = nullptr;
    curl_easy_getinfo(easy(), CURLINFO_REDIRECT_URL, &location);
    on_done(HttpResponse{status(), std::move(collected_), std::chrono::seconds(retry_after),
                         etag != nullptr ? etag->value : "", location != nullptr ? location : ""});
  }

 private:
  template <typename T>
  void set(CURLoption option, T value) {
    curl_easy_setopt(easy(), option, value);
  }

  void set_blob(CURLoption option, std::string& bytes) {
    curl_blob blob{bytes.data(), bytes.size(), CURL_BLOB_NOCOPY};
    if (!bytes.empty()) set(option, &blob);
  }

  Result<> configure() {
    if (std::ranges::any_of(request_.headers, breaks_a_header)) return fail("a header holds a line break");
    if (auto addressed = set_address(); !addressed) return addressed;
    set_tls();
    for (const std::string& header : request_.headers) append(headers_, header);
    append(headers_, "Expect:");
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    if (!request_.body.empty()) {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.data());
    }
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_NOSIGNAL, 1L);
    // Otherwise cancelling a request blocks the loop until its name lookup is over.
    set(CURLOPT_QUICK_EXIT, 1L);
    set(CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_TCP_KEEPIDLE, kKeepAliveIdleSeconds);
    set(CURLOPT_TCP_KEEPINTVL, kKeepAliveIntervalSeconds);
    set(CURLOPT_SOCKOPTFUNCTION, &limit_silence);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_WRITEFUNCTION, &on_body);
    set(CURLOPT_WRITEDATA, this);
    return {};
  }

  Result<> set_address() {
    const ConnectionSettings& connection = request_.connection;
    const CurlUrl url(curl_url());
    if (const auto code = curl_url_set(url.get(), CURLUPART_URL, request_.url.c_str(), 0)) {
      return fail("bad URL: {}", curl_url_strerror(code));
    }
    const std::string host = part_of(url, CURLUPART_HOST);
    if (!connection.proxy_url.empty() || is_loopback(host)) {
      set(CURLOPT_PROXY, connection.proxy_url.c_str());
      set(CURLOPT_NOPROXY, "");
    }
    if (!connection.server_name.empty()) {
      // libcurl verifies the URL's host, so the name goes there and the real address beside it.
      const std::string address = host + ":" + part_of(url, CURLUPART_PORT);
      append(connect_to_, "::" + address);
      set(CURLOPT_CONNECT_TO, connect_to_.get());
      append(headers_, "Host: " + address);
      if (const auto code = curl_url_set(url.get(), CURLUPART_HOST, connection.server_name.c_str(), 0)) {
        return fail("bad TLS server name: {}", curl_url_strerror(code));
      }
    }
    set(CURLOPT_URL, part_of(url, CURLUPART_URL).c_str());
    // Waits to learn whether a connection being made can be shared, which needs TLS.
    set(CURLOPT_PIPEWAIT, part_of(url, CURLUPART_SCHEME) == "https" ? 1L : 0L);
    return {};
  }

  void set_tls() {
    ConnectionSettings& connection = request_.connection;
    if (!connection.authorities.empty()) {
      set(CURLOPT_CAINFO, nullptr);
      set(CURLOPT_CAPATH, nullptr);
    }
    set_blob(CURLOPT_CAINFO_BLOB, connection.authorities);
    set_blob(CURLOPT_SSLCERT_BLOB, connection.client_certificate);
    set_blob(CURLOPT_SSLKEY_BLOB, connection.client_key);
    set(CURLOPT_SSL_VERIFYPEER, connection.skip_verification ? 0L : 1L);
    set(CURLOPT_SSL_VERIFYHOST, connection.skip_verification ? 0L : 2L);
  }

  int status() {
    long code = 0;
    curl_easy_getinfo(easy(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  /// Data moves the deadline on without touching the timer, which catches up when it fires.
  void watch_deadline() {
    const auto left = last_progress_ + request_.timeout - Clock::now();
    if (left > Clock::duration::zero()) return deadline_.start(left, [this] { watch_deadline(); });
    pool_.abandon_connections({fmt::format("no answer from the server in {} ms", request_.timeout.count())});
  }

  static std::size_t on_body(char* bytes, std::size_t /*always 1*/, std::size_t count, void* exchange) {
    Exchange& self = *static_cast<Exchange*>(exchange);
    if (self.on_data_ && self.status() / 100 == 2) {
      if (self.streamed_.empty()) self.pool_.deliver_later(self.shared_from_this());
      self.streamed_.append(bytes, count);
      self.last_progress_ = Clock::now();
      return count;
    }
    self.too_large_ = self.collected_.size() + count > self.request_.max_response_bytes;
    if (self.too_large_) return 0;
    self.collected_.append(bytes, count);
    return count;
  }

  Pool& pool_;
  HttpRequest request_;
  OnDone on_done_;
  OnData on_data_;
  Timer deadline_;
  Clock::time_point last_progress_ = Clock::now();
  CurlList headers_;
  CurlList connect_to_;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::string collected_;
  std::string streamed_;
  bool too_large_ = false;
  std::optional<Result<>> outcome_;
  /// Last, since it points into the members above.
  Owned<CURL, curl_easy_cleanup> easy_{curl_easy_init()};
};

void HttpClient::Pool::open() {
  multi_ = curl_multi_init();
  curl_multi_setopt(multi_, CURLMOPT_SOCKETFUNCTION, &on_socket);
  curl_multi_setopt(multi_, CURLMOPT_SOCKETDATA, this);
  curl_multi_setopt(multi_, CURLMOPT_TIMERFUNCTION, &on_timeout);
  curl_multi_setopt(multi_, CURLMOPT_TIMERDATA, this);
}

void HttpClient::Pool::add(Exchange& exchange) {
  running_.emplace(exchange.easy(), &exchange);
  curl_multi_add_handle(multi_, exchange.easy());
}

void HttpClient::Pool::remove(Exchange& exchange) {
  if (running_.erase(exchange.easy()) != 0) curl_multi_remove_handle(multi_, exchange.easy());
}

void HttpClient::Pool::abandon_connections(const Error& reason) {
  while (!running_.empty()) running_.begin()->second->finish(fail(reason));
  sockets_.clear();
  curl_multi_cleanup(multi_);
  open();
  deliver();
}

void HttpClient::Pool::drive(curl_socket_t socket, int readiness) {
  int count = 0;
  curl_multi_socket_action(multi_, socket, readiness, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi_, &count)) {
    running_.at(message->easy_handle)->finish(message->data.result);
  }
  deliver();
}

void HttpClient::Pool::deliver() {
  for (const auto& due : std::exchange(due_, {})) {
    // Locked once for each, since the first callback may cancel the second.
    if (const Handle exchange = due.lock()) exchange->deliver_data();
    if (const Handle exchange = due.lock()) exchange->deliver_outcome();
  }
}

int HttpClient::Pool::on_socket(CURL* /*easy*/, curl_socket_t socket, int what, void* pool,
                                void* /*unused*/) {
  Pool& self = *static_cast<Pool*>(pool);
  if (what == CURL_POLL_REMOVE) {
    self.sockets_.erase(socket);
    return 0;
  }
  const auto on_ready = [&self, socket](DescriptorWatch::Ready ready) {
    self.drive(socket, ready == DescriptorWatch::Ready::to_read ? CURL_CSELECT_IN : CURL_CSELECT_OUT);
  };
  DescriptorWatch& watch = self.sockets_.try_emplace(socket, self.loop_, socket, on_ready).first->second;
  watch.want((what & CURL_POLL_IN) != 0, (what & CURL_POLL_OUT) != 0);
  return 0;
}

int HttpClient::Pool::on_timeout(CURLM* /*multi*/, long milliseconds, void* pool) {
  Pool& self = *static_cast<Pool*>(pool);
  if (milliseconds < 0) {
    self.timer_.cancel();
  } else {
    self.timer_.start(std::chrono::milliseconds(milliseconds),
                      [&self] { self.drive(CURL_SOCKET_TIMEOUT, 0); });
  }
  return 0;
}

HttpClient::HttpClient(EventLoop& loop) : pool_(std::make_unique<Pool>(loop)) {}
HttpClient::~HttpClient() = default;

HttpClient::Handle HttpClient::send(HttpRequest request, OnDone on_done, OnData on_data) {
  auto exchange =
      std::make_shared<Exchange>(*pool_, std::move(request), std::move(on_done), std::move(on_data));
  exchange->start();
  return exchange;
}

}  // namespace tactile::net

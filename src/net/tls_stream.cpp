#include "net/tls_stream.hpp"

#include <arpa/inet.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include <array>
#include <cassert>
#include <cerrno>
#include <cstring>

namespace tactile::net {
namespace {

constexpr std::size_t kRecordBytes = SSL3_RT_MAX_PLAIN_LENGTH;
/// In each direction, before the loop's other work gets a turn.
constexpr int kRecordsAtOnce = 16;
using Length = std::uint32_t;

const Message kHeartbeat = std::make_shared<const std::string>();

void forget_errors() {
  ERR_clear_error();
  errno = 0;
}

}  // namespace

TlsStream::TlsStream(EventLoop& loop, MutualTls& tls, Descriptor socket, Options options, Handlers handlers)
    : tls_(tls),
      options_(options),
      socket_(std::move(socket)),
      session_(SSL_new(tls.context_.get()), SSL_free),
      handlers_(std::make_shared<Handlers>(std::move(handlers))),
      watch_(std::in_place, loop, socket_.get(), [this](DescriptorWatch::Ready) { on_ready(); }),
      timer_(loop) {
  assert(tls.loaded());
  SSL_set_fd(session_.get(), socket_.get());
  (tls.side_ == MutualTls::Side::client ? SSL_set_connect_state : SSL_set_accept_state)(session_.get());
  tls_.streams_.insert(this);
  timer_.start(kHandshakeBeats * options_.heartbeat, [this] { close("the TLS handshake timed out"); });
  watch();
}

TlsStream::~TlsStream() { tls_.streams_.erase(this); }

template <typename Handler, typename... Args>
bool TlsStream::report(const Handler& handler, Args&&... args) {
  const auto kept = handlers_;
  handler(std::forward<Args>(args)...);
  return kept.use_count() > 1;
}

void TlsStream::send(Message message) {
  assert(phase_ >= Phase::open);
  if (phase_ == Phase::closed) return;
  const Length length = htonl(message->size());
  queue_.push_back(
      std::make_shared<const std::string>(reinterpret_cast<const char*>(&length), sizeof(length)));
  queue_.push_back(std::move(message));
  if (wants_write_) return;
  write();
  watch();
}

void TlsStream::review_peer() {
  if (phase_ == Phase::handshake || phase_ == Phase::closed) return;
  if (const auto trusted = tls_.check_peer(session_.get()); !trusted) close(trusted.error().message);
}

void TlsStream::on_ready() {
  wants_write_ = false;
  if (phase_ == Phase::handshake) return shake_hands();
  write();
  read();
}

void TlsStream::shake_hands() {
  forget_errors();
  if (const int result = SSL_do_handshake(session_.get()); result != 1) {
    stall(result);
    return watch();
  }
  phase_ = Phase::unconfirmed;
  review_peer();
  watch();
  if (phase_ == Phase::closed || tls_.side_ == MutualTls::Side::client) return;
  phase_ = Phase::open;
  beat();
  report(handlers_->on_open);
}

void TlsStream::read() {
  std::array<char, kRecordBytes> buffer;
  // What OpenSSL has already taken from the socket would not wake the loop.
  for (int reads = 0; phase_ != Phase::closed && (reads < kRecordsAtOnce || SSL_pending(session_.get()) > 0);
       ++reads) {
    const std::size_t missing = incoming_size_.value_or(sizeof(Length)) - incoming_.size();
    forget_errors();
    const int count =
        SSL_read(session_.get(), buffer.data(), static_cast<int>(std::min(missing, buffer.size())));
    if (count <= 0) {
      stall(count);
      break;
    }
    silent_beats_ = 0;
    if (phase_ == Phase::unconfirmed) {
      phase_ = Phase::open;
      beat();
      if (!report(handlers_->on_open)) return;
    }
    incoming_.append(buffer.data(), count);
    if (std::cmp_less(count, missing)) continue;
    std::string whole = std::exchange(incoming_, {});
    if (std::exchange(incoming_size_, std::nullopt)) {
      if (!report(handlers_->on_message, std::move(whole))) return;
      continue;
    }
    Length length = 0;
    std::memcpy(&length, whole.data(), sizeof(length));
    if (ntohl(length) > options_.max_message_bytes) {
      return close(fmt::format("a message is over {} bytes", options_.max_message_bytes));
    }
    if (length > 0) incoming_size_ = ntohl(length);
  }
  watch();
}

void TlsStream::write() {
  for (int writes = 0; phase_ == Phase::open && (!record_.empty() || !queue_.empty()); ++writes) {
    if (writes == kRecordsAtOnce) {
      wants_write_ = true;
      return;
    }
    // A write that stalled must be repeated as it was.
    for (const bool fresh = record_.empty(); fresh && !queue_.empty() && record_.size() < kRecordBytes;) {
      const std::string_view part =
          std::string_view(*queue_.front()).substr(taken_, kRecordBytes - record_.size());
      record_ += part;
      taken_ += part.size();
      if (taken_ < queue_.front()->size()) continue;
      queue_.pop_front();
      taken_ = 0;
    }
    forget_errors();
    const int count = SSL_write(session_.get(), record_.data(), static_cast<int>(record_.size()));
    if (count <= 0) return stall(count);
    blocked_beats_ = 0;
    record_.clear();
  }
}

void TlsStream::beat() {
  if (++silent_beats_ > kSilentBeats) {
    return close(fmt::format("the peer was silent for {} ms", kSilentBeats * options_.heartbeat.count()));
  }
  if (!record_.empty() && ++blocked_beats_ > kSilentBeats) {
    return close(fmt::format("the peer took nothing for {} ms", kSilentBeats * options_.heartbeat.count()));
  }
  if (X509_cmp_current_time(X509_get0_notAfter(SSL_get0_peer_certificate(session_.get()))) < 0) {
    return close("the peer's certificate has expired");
  }
  timer_.start(options_.heartbeat, [this] { beat(); });
  if (queue_.empty()) send(kHeartbeat);
}

void TlsStream::stall(int result) {
  const int cause = errno;
  const int error = SSL_get_error(session_.get(), result);
  if (error == SSL_ERROR_WANT_READ) return;
  if (error == SSL_ERROR_WANT_WRITE) {
    wants_write_ = true;
  } else if (const long verdict = SSL_get_verify_result(session_.get()); verdict != X509_V_OK) {
    close(fmt::format("the peer's certificate: {}", X509_verify_cert_error_string(verdict)));
  } else if (error == SSL_ERROR_SSL) {
    close("TLS: " + take_tls_error());
  } else if (error == SSL_ERROR_SYSCALL && cause != 0) {
    close(std::generic_category().message(cause));
  } else {
    close(phase_ == Phase::unconfirmed ? "the peer refused our certificate"
                                       : "the peer closed the connection");
  }
  ERR_clear_error();
}

void TlsStream::watch() {
  if (watch_) watch_->want(true, wants_write_);
}

void TlsStream::close(std::string reason) {
  phase_ = Phase::closed;
  watch_.reset();
  socket_ = Descriptor();
  timer_.start({}, [this, reason = std::move(reason)] { report(handlers_->on_close, reason); });
}

}  // namespace tactile::net

#include "kube/credentials.hpp"

#include <mutex>
#include <thread>
#include <utility>

namespace tactile::kube {
namespace {

/// The kubelet replaces a token at least two minutes before it expires.
constexpr auto kRereadInterval = std::chrono::minutes(1);

Result<Secrets> read_secrets(const User& user) {
  const auto token = user.token.read();
  const auto certificate = user.certificate.read();
  const auto key = user.key.read();
  for (const auto* part : {&token, &certificate, &key}) {
    if (!*part) return fail(part->error());
  }
  return Secrets{*token, *certificate, *key, std::chrono::system_clock::now() + kRereadInterval};
}

std::string trimmed(std::string text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.erase(text.find_last_not_of(kSpace) + 1);
  return text.erase(0, text.find_first_not_of(kSpace));
}

}  // namespace

/// Brings a renewal back to the loop, unless its owner is gone: a hung plugin mustn't delay shutdown.
class Credentials::Mailbox : public std::enable_shared_from_this<Mailbox> {
 public:
  Mailbox(net::EventLoop& loop, Credentials& owner) : loop_(loop), owner_(&owner) {}

  void send(Result<Secrets> secrets) {
    const std::lock_guard lock(mutex_);
    if (owner_ == nullptr) return;
    loop_.post([self = shared_from_this(), secrets = std::move(secrets)] {
      if (self->owner_ != nullptr) self->owner_->on_renewed(secrets);
    });
  }

  void close() {
    const std::lock_guard lock(mutex_);
    owner_ = nullptr;
  }

 private:
  std::mutex mutex_;
  net::EventLoop& loop_;
  Credentials* owner_;
};

Credentials::Credentials(net::EventLoop& loop, Access access)
    : access_(std::move(access)), mailbox_(std::make_shared<Mailbox>(loop, *this)) {}

Credentials::~Credentials() { mailbox_->close(); }

void Credentials::get(OnIdentity on_identity) {
  if (expiry_ && *expiry_ <= std::chrono::system_clock::now()) valid_ = false;
  if (valid_) return on_identity(identity_);
  waiting_.push_back(std::move(on_identity));
  if (waiting_.size() == 1) renew();
}

void Credentials::reject(std::uint64_t generation) {
  if (generation == identity_.generation) valid_ = false;
}

void Credentials::renew() {
  if (!access_.user.exec) return mailbox_->send(read_secrets(access_.user));
  std::thread([mailbox = mailbox_, plugin = *access_.user.exec] {
    mailbox->send(run_plugin(plugin));
  }).detach();
}

void Credentials::on_renewed(const Result<Secrets>& secrets) {
  const Result<> adopted = secrets ? adopt(*secrets) : Result<>(fail(secrets.error()));
  const Result<Identity> identity = adopted ? Result<Identity>(identity_) : fail(adopted.error());
  for (const OnIdentity& on_identity : std::exchange(waiting_, {})) on_identity(identity);
}

Result<> Credentials::adopt(const Secrets& secrets) {
  auto authorities = access_.authorities.read();
  if (!authorities) return fail(authorities.error());
  identity_ = {.connection = {.authorities = *std::move(authorities),
                              .skip_verification = access_.skip_verification,
                              .server_name = access_.server_name,
                              .client_certificate = secrets.certificate,
                              .client_key = secrets.key,
                              .proxy_url = access_.proxy_url},
               .token = trimmed(secrets.token),
               .generation = identity_.generation + 1};
  expiry_ = secrets.expiry;
  valid_ = true;
  return {};
}

}  // namespace tactile::kube

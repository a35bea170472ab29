#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kube/exec_plugin.hpp"
#include "kube/kubeconfig.hpp"
#include "net/event_loop.hpp"
#include "net/http_client.hpp"

namespace tactile::kube {

/// All that a request needs to reach the server and be known to it.
struct Identity {
  net::ConnectionSettings connection;
  std::string token;
  /// Grows with each renewal.
  std::uint64_t generation = 0;
};

/// Keeps the identity fresh: files are read again each minute, and a plugin is run again, off the
/// loop, when what it gave expires. Loop thread only.
class Credentials {
 public:
  using OnIdentity = std::function<void(const Result<Identity>&)>;

  Credentials(net::EventLoop& loop, Access access);
  Credentials(const Credentials&) = delete;
  ~Credentials();

  /// Answers at once while the identity is fresh. A failure always comes later.
  void get(OnIdentity on_identity);
  /// The server refused this generation. Many refusals of one generation cause one renewal.
  void reject(std::uint64_t generation);

 private:
  class Mailbox;

  void renew();
  void on_renewed(const Result<Secrets>& secrets);
  Result<> adopt(const Secrets& secrets);

  Access access_;
  Identity identity_;
  bool valid_ = false;
  std::optional<std::chrono::system_clock::time_point> expiry_;
  /// A renewal is under way while any wait.
  std::vector<OnIdentity> waiting_;
  std::shared_ptr<Mailbox> mailbox_;
};

}  // namespace tactile::kube

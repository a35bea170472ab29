#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "controller/events/deployment.hpp"
#include "kube/watcher.hpp"
#include "kube/write_queue.hpp"

namespace tactile::controller {

/// Makes the objects of one kind that an installation owns equal to those that it wants.
///
/// A label finds them. What proves one ours is our entry in its `managedFields`, since labels get
/// copied, as from a Service to its EndpointSlices.
class OwnedKind {
 public:
  using Objects = std::map<store::ObjectKey, Value>;
  struct Options {
    std::string api_version;
    std::string kind;
    /// A label value.
    std::string owner;
    std::shared_ptr<const Tenure> tenure;
    /// Called when `idle` may have come to hold. It must not destroy this.
    std::function<void()> on_idle;
  };

  /// `wanted` must outlive it.
  OwnedKind(kube::Client& client, Options options, const Objects& wanted);

  /// To be called for each change to `wanted`.
  void changed(const store::ObjectKey& key);
  /// None is wanted, and none is known or about to be known to exist.
  [[nodiscard]] bool idle() const { return listed_ && wanted_.empty() && known_.empty(); }
  [[nodiscard]] const std::string& api_version() const { return options_.api_version; }

 private:
  struct Known {
    /// Undefined if it has just been found not to exist.
    Value object;
    /// Our last apply, and what the server made of it.
    Value asked;
    Value answered;
  };
  using Write = std::optional<kube::WriteQueue::Write>;

  void discover();
  void on_discovery(const Result<std::string, kube::ApiError>& answer);
  void observe(const store::ChangeSet& changes);
  void compare_later(const store::ObjectKey& key, net::Clock::duration delay);
  Write compare(const store::ObjectKey& key);
  Write look_up(const store::ObjectKey& key);
  Write apply(const store::ObjectKey& key, const Value& wanted, const Value& existing);
  Write remove(const store::ObjectKey& key, const Value& existing);
  void forget(const store::ObjectKey& key);
  [[nodiscard]] bool is_ours(const Value& object) const;
  /// Logs a problem unless it is the one last logged about `subject`.
  void complain(const std::string& subject, const std::string& problem);

  kube::Client& client_;
  Options options_;
  std::string manager_;
  const Objects& wanted_;
  kube::Resource resource_;
  bool namespaced_ = true;
  bool listed_ = false;
  std::map<store::ObjectKey, Known> known_;
  std::map<std::string, std::string> complaints_;
  kube::WriteQueue writes_;
  kube::Client::Handle discovery_;
  net::Timer rediscover_;
  kube::Backoff backoff_{std::chrono::milliseconds(500), std::chrono::seconds(30)};
  std::optional<kube::Watcher> watcher_;
};

}  // namespace tactile::controller

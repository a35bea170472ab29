#pragma once

#include "controller/component.hpp"
#include "controller/credentials/credentials_loader.hpp"
#include "controller/events/configuration.hpp"
#include "controller/fleet/discovery.hpp"
#include "controller/fleet/link.hpp"
#include "kube/watcher.hpp"

namespace tactile::controller {

/// The agents in the pods that the active configuration selects: finds them, and dials them over mutual TLS.
class RemoteAgents : public Component {
 public:
  RemoteAgents(Context& context, kube::Client& client, std::string ns);

  /// The link must not outlive this object.
  Result<std::unique_ptr<Link>> dial(const Pod& pod, const Link::Handlers& handlers);
  [[nodiscard]] bool ready() const { return tls_.loaded(); }

 private:
  void follow(const Event<ConfigActivatedEvent>& event);
  void watch(std::optional<kube::Watcher>& watcher, kube::WatchOptions options,
             kube::Watcher::OnChanges on_changes);

  kube::Client& client_;
  std::string ns_;
  config::Fleet fleet_;
  net::MutualTls tls_;
  CredentialsLoader credentials_;
  Discovery discovery_;
  std::optional<kube::Watcher> secret_;
  std::optional<kube::Watcher> pods_;
};

}  // namespace tactile::controller

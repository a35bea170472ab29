#include "controller/fleet/deployment.hpp"

#include "controller/fleet/deployer.hpp"
#include "controller/fleet/local_agent.hpp"
#include "controller/fleet/remote_agents.hpp"

namespace tactile::controller {

struct Deployment::Parts {
  Parts(Context& context, kube::Client& client, Options options)
      : deployer(context,
                 [this](const Pod& pod, const Link::Handlers& handlers) -> Result<std::unique_ptr<Link>> {
                   if (local) return local->dial(handlers);
                   return remote->dial(pod, handlers);
                 }) {
    if (options.local) {
      local.emplace(context, *std::move(options.local));
    } else {
      remote.emplace(context, client, std::move(options.ns));
    }
  }

  std::optional<LocalAgent> local;
  std::optional<RemoteAgents> remote;
  /// Last, so that its links go first.
  Deployer deployer;
};

Deployment::Deployment(Context& context, kube::Client& client, Options options)
    : parts_(std::make_unique<Parts>(context, client, std::move(options))) {}
Deployment::~Deployment() = default;

const FileSet& Deployment::files() const { return parts_->deployer.files(); }

bool Deployment::ready() const {
  return parts_->local ? parts_->local->ready() : parts_->remote->ready() && parts_->deployer.has_text();
}

}  // namespace tactile::controller

#pragma once

#include <memory>
#include <optional>
#include <string>

#include "agent/agent.hpp"
#include "controller/component.hpp"
#include "kube/client.hpp"

namespace tactile::controller {

/// All that takes DeploymentStartedEvent to HAProxy. On the main loop.
class Deployment {
 public:
  struct Options {
    /// Set for `--local`. The agent starts with the first generation, so that a start that fails on its
    /// configuration leaves a running HAProxy alone.
    std::optional<agent::Options> local;
    /// Of the pods and the credentials.
    std::string ns;
  };

  Deployment(Context& context, kube::Client& client, Options options);
  /// With `--local`, stops HAProxy.
  ~Deployment();

  /// With `--local`, whether HAProxy serves a full configuration; else whether this replica could deploy one.
  [[nodiscard]] bool ready() const;
  /// The text that has shipped.
  [[nodiscard]] const FileSet& files() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tactile::controller

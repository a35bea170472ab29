#pragma once

#include <memory>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "kube/lease.hpp"

namespace tactile::controller {

/// Stands for election once this replica has text to deploy and credentials, and publishes who leads.
class LeaderElector : public Component {
 public:
  /// With `alone`, as for `--local`, there is nobody to compete with.
  LeaderElector(Context& context, kube::Access access, std::string identity, bool alone);

  /// Stops leading for good. `done` comes within two seconds.
  void resign(net::Task done);

 private:
  void follow();
  void leave_then(net::Task next);
  void stand();
  void announce(const kube::Lead& lead);

  kube::Access access_;
  std::string identity_;
  bool alone_;
  net::Timer comeback_;
  bool has_credentials_ = false;
  /// Of the active configuration, and those that it stands by.
  std::optional<config::LeaderElection> wanted_;
  std::optional<config::LeaderElection> settings_;
  std::unique_ptr<kube::Election> election_;
  /// What to do once `election_` has resigned; empty unless it is resigning.
  net::Task after_resigning_;
  bool retired_ = false;
  LeadershipChangedEvent announced_;
  std::shared_ptr<Tenure> tenure_;
};

}  // namespace tactile::controller

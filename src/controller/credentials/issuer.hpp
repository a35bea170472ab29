#pragma once

#include "controller/component.hpp"
#include "kube/reviser.hpp"

namespace tactile::controller {

/// Makes the Secrets NAME-controller and NAME-agent, and renews them. Every replica does, since none stands
/// for election without credentials.
class Issuer : public Component {
 public:
  Issuer(Context& context, kube::Client& client, const store::ObjectKey& stem);

 private:
  Value revise_own(const Value& secret);

  store::ObjectKey own_key_;
  store::ObjectKey agents_key_;
  /// The `data` that the agents' Secret should have. Undefined while the controller's isn't settled.
  Value for_agents_;
  net::Timer next_step_;
  kube::Reviser agents_;
  kube::Reviser own_;
};

}  // namespace tactile::controller

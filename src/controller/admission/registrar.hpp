#pragma once

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "kube/reviser.hpp"

namespace tactile::controller {

/// Fills the ValidatingWebhookConfiguration from the active configuration and the credentials, as the leader.
/// It never creates that object, so an uninstall is final.
class Registrar : public Component {
 public:
  /// `config` names the configuration's object. `service` leads to the replicas.
  Registrar(Context& context, kube::Client& client, store::ObjectKey config, store::ObjectKey service);

 private:
  [[nodiscard]] Value revise(const Value& stored) const;

  store::ObjectKey config_key_;
  store::ObjectKey service_;
  SharedConfig config_;
  net::TlsFiles credentials_;
  kube::Reviser registration_;
};

}  // namespace tactile::controller

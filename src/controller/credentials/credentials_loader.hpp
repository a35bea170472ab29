#pragma once

#include <optional>

#include "controller/component.hpp"
#include "controller/events/deployment.hpp"
#include "net/mutual_tls.hpp"

namespace tactile::controller {

/// Loads each version of the credentials Secret into `tls`, unless it is bad.
class CredentialsLoader : public Component {
 public:
  CredentialsLoader(Context& context, net::MutualTls& tls);

 private:
  void load(const Event<SecretResourceChangedEvent>& event);

  net::MutualTls& tls_;
  /// The Secret's `data` when it was last judged.
  std::optional<Value> seen_;
};

}  // namespace tactile::controller

#pragma once

#include <chrono>
#include <string>

#include "core/result.hpp"
#include "core/value.hpp"

/// The life of the credentials that Tactile issues itself, on the `data` of the controller's Secret. That
/// holds the controller's ca.crt, tls.crt and tls.key, and the agents' agent.crt and agent.key.
///
/// A renewal has two steps, since a kubelet takes its time to update a mounted Secret. First a new authority
/// joins ca.crt, and its certificates wait under `next.*`. At `next.from` they replace the old ones.
namespace tactile::controller {

struct Rotation {
  Value data;
  /// When there is more to do.
  std::chrono::sys_seconds due;
};

/// Takes the next step if it is due. An undefined `data` gets its first credentials. `webhook_host` is a
/// further name for the controller.
Result<Rotation> rotate_credentials(const Value& data, const std::string& webhook_host,
                                    std::chrono::sys_seconds now);

/// The `data` of the agents' Secret.
Value agent_credentials(const Value& data);

}  // namespace tactile::controller

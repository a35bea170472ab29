#include "controller/credentials/issuer.hpp"

#include "controller/credentials/rotation.hpp"
#include "controller/events.hpp"
#include "controller/watch_failures.hpp"
#include "kube/manifests.hpp"

namespace tactile::controller {
namespace {

const kube::Resource kSecrets{"v1", "secrets"};
/// A timer doesn't follow the wall clock, as when a machine is suspended.
constexpr std::chrono::seconds kLongestWait = std::chrono::minutes(10);

Value with_data(const Value& secret, const store::ObjectKey& key, const Value& data) {
  return (secret.is_undefined() ? kube::manifest("v1", "Secret", key) : secret).with("data", data);
}

}  // namespace

Issuer::Issuer(Context& context, kube::Client& client, const store::ObjectKey& stem)
    : Component(context),
      own_key_{stem.ns, stem.name + "-controller"},
      agents_key_{stem.ns, stem.name + "-agent"},
      next_step_(context.loop()),
      agents_(
          client, kSecrets, agents_key_,
          [this](const Value& secret) {
            return for_agents_.is_undefined() ? secret : with_data(secret, agents_key_, for_agents_);
          },
          report_watch_failures(bus(), "the Secret " + agents_key_.to_string())),
      own_(client, kSecrets, own_key_, std::bind_front(&Issuer::revise_own, this),
           report_watch_failures(bus(), "the Secret " + own_key_.to_string())) {}

Value Issuer::revise_own(const Value& secret) {
  const auto now = std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now());
  const auto rotation =
      rotate_credentials(secret["data"], fmt::format("{}.{}.svc", own_key_.name, own_key_.ns), now);
  for_agents_ = Value();
  if (!rotation) {
    bus().publish(CredentialsInvalidEvent{rotation.error().within("Secret {}", own_key_.to_string())});
    return secret;
  }
  next_step_.start(std::min(rotation->due - now, kLongestWait), [this] { own_.review(); });
  if (rotation->data != secret["data"]) return with_data(secret, own_key_, rotation->data);
  // Only what is stored reaches the agents: another replica's write may come before ours.
  for_agents_ = agent_credentials(rotation->data);
  agents_.review();
  return secret;
}

}  // namespace tactile::controller

#include "controller/state/secret_keeper.hpp"

#include "controller/watch_failures.hpp"
#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/log.hpp"
#include "kube/manifests.hpp"

namespace tactile::controller {
namespace {

const kube::Resource kSecrets{"v1", "secrets"};

}  // namespace

SecretKeeper::SecretKeeper(Context& context, kube::Client& client, store::ObjectKey key)
    : Component(context),
      key_(std::move(key)),
      writes_(client, {}),
      watcher_(
          client, {.resource = kSecrets, .field_selector = "metadata.name=" + key_.name, .ns = key_.ns},
          [this](const store::ChangeSet& changes) { observe(changes); },
          report_watch_failures(bus(), "the Secret " + key_.to_string())) {
  on<ConfigActivatedEvent>([this](const auto& /*event*/) { served_.reset(); });
  on<ConfigServedEvent>([this](const auto& event) {
    served_ = event.data.revision->source;
    save();
  });
  on<LeadershipChangedEvent>([this](const auto& event) {
    tenure_ = event.data.tenure;
    save();
  });
}

void SecretKeeper::observe(const store::ChangeSet& changes) {
  const Value secret = changes.objects.empty() ? Value() : changes.objects.begin()->second;
  stored_.clear();
  for (const std::string_view name : {kFallbackFile, kLastValidFile}) {
    const Value& text = secret["data"][name];
    if (text.is_string()) stored_.emplace(name, base64_decode(text.as_string()).value_or(""));
  }
  if (state_) {
    if (secret.is_undefined()) return save();
    // A follower doesn't see what is served, and must not put an older one back when it comes to lead.
    StateFiles latest = stored_;
    latest.insert_or_assign(std::string(kFallbackFile), state_->fallback_certificate);
    if (const auto kept = decode_state(latest)) state_->last_valid = kept->last_valid;
    return;
  }

  const auto state = decode_state(stored_);
  if (!state) return bus().publish(ControllerShutdownEvent{"no state", {state.error()}});
  // The watch then shows whose creation came first.
  if (secret.is_undefined()) return write(kube::Verb::create, encode_state(*state));
  state_ = *state;
  bus().publish(*state_);
}

void SecretKeeper::save() {
  if (!tenure_ || !tenure_->holds()) return;
  const StateFiles files =
      encode_state({state_->fallback_certificate, served_ ? served_ : state_->last_valid});
  if (files != stored_) write(kube::Verb::apply, files);
}

void SecretKeeper::write(kube::Verb verb, const StateFiles& files) {
  Value data = Value::map();
  for (const auto& [name, text] : files) data = data.with(name, base64_encode(text));
  const bool creates = verb == kube::Verb::create;
  const Value body = kube::manifest("v1", "Secret", key_).with("data", data);
  writes_.put("state",
              {.verb = verb,
               .resource = kSecrets,
               .object = {key_.ns, creates ? "" : key_.name},
               .query = {{"fieldManager", "tactile"}, {"force", creates ? "" : "true"}},
               .body = to_json(body)},
              [this, creates](const Result<std::string, kube::ApiError>& answer) {
                if (answer || answer.error().code == kube::kConflict) return;
                if (creates)
                  return bus().publish(ControllerShutdownEvent{"no state", {{answer.error().message}}});
                log::warn("the state can't be kept", {{"error", answer.error().message}});
              });
}

}  // namespace tactile::controller

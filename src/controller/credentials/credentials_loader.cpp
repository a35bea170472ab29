#include "controller/credentials/credentials_loader.hpp"

#include "core/encoding.hpp"

namespace tactile::controller {
namespace {

using net::TlsFiles;

Result<CredentialsUpdatedEvent> load_data(net::MutualTls& tls, const Value& data) {
  TlsFiles files;
  for (const auto& [key, text] : files.by_name()) {
    if (data[key].is_undefined()) return fail("it has no key {}", key);
    *text = base64_decode(data[key].as_string()).value_or("");
  }
  const auto expires = tls.load(files);
  if (!expires) return fail(expires.error());
  return CredentialsUpdatedEvent{*expires, files};
}

}  // namespace

CredentialsLoader::CredentialsLoader(Context& context, net::MutualTls& tls) : Component(context), tls_(tls) {
  on(&CredentialsLoader::load);
}

void CredentialsLoader::load(const Event<SecretResourceChangedEvent>& event) {
  const Value& secret = event.data.secret;
  if (secret.is_undefined()) {
    seen_.reset();
    return bus().publish(
        CredentialsInvalidEvent{{"the Secret that credentialsSecretRef names doesn't exist"}},
        event.correlation);
  }
  if (std::exchange(seen_, secret["data"]) == std::optional(secret["data"])) return;
  const auto loaded = load_data(tls_, secret["data"]);
  if (loaded) return bus().publish(*loaded, event.correlation);
  bus().publish(
      CredentialsInvalidEvent{loaded.error().within("Secret {}", store::ObjectKey::of(secret).to_string())},
      event.correlation);
}

}  // namespace tactile::controller

#include "controller/admission/registrar.hpp"

#include "controller/effects/authority.hpp"
#include "controller/installation.hpp"
#include "controller/watch_failures.hpp"
#include "core/log.hpp"
#include "kube/fields.hpp"

namespace tactile::controller {

Registrar::Registrar(Context& context, kube::Client& client, store::ObjectKey config,
                     store::ObjectKey service)
    : Component(context),
      config_key_(std::move(config)),
      service_(std::move(service)),
      registration_(client, {"admissionregistration.k8s.io/v1", "validatingwebhookconfigurations"},
                    {.name = registration_name(config_key_)}, std::bind_front(&Registrar::revise, this),
                    report_watch_failures(bus(), "the webhooks' registration")) {
  // A leader has both a configuration and credentials.
  registration_.writes().pause();
  on<LeadershipChangedEvent>(
      [this](const auto& event) { write_during(event.data.tenure, registration_.writes()); });
  on<ConfigActivatedEvent>([this](const auto& event) {
    config_ = event.data.config;
    registration_.review();
  });
  on<CredentialsUpdatedEvent>([this](const auto& event) {
    credentials_ = event.data.files;
    registration_.review();
  });
}

Value Registrar::revise(const Value& stored) const {
  const auto wanted = registration_for(*config_, config_key_, WebhookPaths::from_secret(credentials_.key),
                                       {.service = service_, .authorities = credentials_.authorities});
  if (!wanted || stored.is_undefined()) {
    log::warn(
        "the webhooks aren't registered",
        {{"error", wanted ? "there is no ValidatingWebhookConfiguration " + registration_name(config_key_)
                          : wanted.error().message}});
    return stored;
  }
  // The API server adds defaults, and some platforms a selector that exempts their own namespaces.
  const Value& webhooks = (*wanted)["webhooks"];
  return kube::is_part_of(webhooks, stored["webhooks"]) ? stored : stored.with("webhooks", webhooks);
}

}  // namespace tactile::controller

#include "controller/controller.hpp"

#include <csignal>

#include "controller/admission/registrar.hpp"
#include "controller/admission/webhook.hpp"
#include "controller/configuration/change_handler.hpp"
#include "controller/configuration/config_loader.hpp"
#include "controller/configuration/config_validator.hpp"
#include "controller/configuration/verdict_writer.hpp"
#include "controller/credentials/issuer.hpp"
#include "controller/effects/writers.hpp"
#include "controller/fleet/deployment.hpp"
#include "controller/installation.hpp"
#include "controller/leadership/leader_elector.hpp"
#include "controller/operations/operations.hpp"
#include "controller/state/folder_keeper.hpp"
#include "controller/state/secret_keeper.hpp"
#include "core/log.hpp"

namespace tactile::controller {
namespace {

/// Parses and validates on a thread of its own, so that no configuration holds up a deployment or the lease.
class ConfigurationStage {
 public:
  ConfigurationStage(Context& main, const Options& options)
      : worker_(main.bus(), thread_.loop()),
        loader_(worker_, options.overrides),
        validators_(start_validators(worker_, /*for_fleet=*/!options.local)),
        validator_(main) {}
  ConfigurationStage(const ConfigurationStage&) = delete;
  ~ConfigurationStage() {
    thread_.stop();
    log::debug("stopped", {{"stage", "configuration"}});
  }

 private:
  net::LoopThread thread_{"configuration"};
  Context worker_;
  ConfigLoader loader_;
  std::vector<events::Bus::Subscription> validators_;
  ConfigValidator validator_;
};

Deployment::Options deployment_options(const Options& options) {
  Deployment::Options made{.ns = options.cluster.ns};
  if (options.local) made.local = {.directory = *options.local, .haproxy = options.haproxy};
  return made;
}

Webhook::Options webhook_options(const Options& options) {
  Webhook::Options made{.cert_dir = options.cert_dir,
                        .trials = {options.cluster, options.overrides, !options.local, options.haproxy,
                                   options.haproxy_version}};
  if (const auto* reference = std::get_if<ConfigReference>(&options.config)) made.config = *reference;
  return made;
}

/// A file goes by the default name of `tactile manifests`.
store::ObjectKey config_key(const Options& options) {
  const auto* reference = std::get_if<ConfigReference>(&options.config);
  return reference == nullptr ? store::ObjectKey{options.cluster.ns, "tactile"} : reference->key;
}

std::string installation_name(const Options& options) {
  const auto* reference = std::get_if<ConfigReference>(&options.config);
  const std::string name = reference == nullptr ? options.cluster.ns : reference->key.to_string();
  return options.local ? name + options.local->string() : name;
}

/// Starts in five stages: (1) load a configuration, (2) wait until it is valid, and then, in its
/// Generation, (3) start the watchers, (4) wait until each has listed its resource, (5) reconcile.
class Controller : public Component {
 public:
  Controller(Context& main, const Options& options)
      : Component(main),
        options_(options),
        client_(main.loop(), options.cluster),
        configuration_(main, options),
        deployment_(main, client_, deployment_options(options)),
        operations_(main, {.overrides = options.overrides,
                           .identity = options.identity,
                           .listen_at_once =
                               !options.local || std::holds_alternative<ConfigReference>(options.config),
                           .trace = options.trace,
                           .ready = [this] { return !stopping_ && deployment_.ready(); },
                           .shipped = &deployment_.files()}),
        writers_(main, client_, installation_name(options), options.cluster.ns),
        elector_(main, options.cluster, options.identity, /*alone=*/options.local.has_value()),
        changes_({main, client_, options.cluster.ns, options.haproxy, options.haproxy_version}) {
    on<StateLoadedEvent>([this](const auto& /*event*/) { read_configuration(); });
    on(&Controller::stop);
    const std::string& ns = options.cluster.ns;
    const bool registers = !options.webhook_service.empty();
    if (options.cert_dir || registers) webhook_.emplace(main.bus(), webhook_options(options));
    if (registers)
      registrar_.emplace(main, client_, config_key(options), store::ObjectKey{ns, options.webhook_service});
    if (!options.issue_credentials.empty())
      issuer_.emplace(main, client_, store::ObjectKey{ns, options.issue_credentials});
    if (options.local) {
      state_.emplace<FolderKeeper>(main, *options.local / "state");
    } else {
      state_.emplace<SecretKeeper>(main, client_, store::ObjectKey{ns, state_name(config_key(options))});
    }
  }

  Errors run() {
    context().loop().on_signal({SIGTERM, SIGINT}, [this](int signal) {
      bus().publish(ControllerShutdownEvent{signal == SIGTERM ? "SIGTERM" : "SIGINT"});
    });
    bus().start();
    context().loop().run();
    return errors_;
  }

 private:
  void read_configuration() {
    if (const auto* source = std::get_if<config::Source>(&options_.config)) {
      return bus().publish(ConfigResourceChangedEvent{std::make_shared<const Revision>(Revision{*source})});
    }
    config_watcher_.emplace(context(), client_, std::get<ConfigReference>(options_.config));
    verdicts_.emplace(context(), client_, *config_watcher_);
  }

  void stop(const Event<ControllerShutdownEvent>& event) {
    if (std::exchange(stopping_, true)) return;
    errors_ = event.data.errors;
    // Posted, so that what has been published by now is still heard.
    elector_.resign([this] { context().post([this] { context().loop().stop(); }); });
  }

  const Options& options_;
  bool stopping_ = false;
  Errors errors_;
  // They stop from the last to the first.
  kube::Client client_;
  ConfigurationStage configuration_;
  std::variant<std::monostate, FolderKeeper, SecretKeeper> state_;
  std::optional<ConfigWatcher> config_watcher_;
  std::optional<VerdictWriter> verdicts_;
  Deployment deployment_;
  Operations operations_;
  Writers writers_;
  LeaderElector elector_;
  ConfigChangeHandler changes_;
  std::optional<Issuer> issuer_;
  std::optional<Registrar> registrar_;
  std::optional<Webhook> webhook_;
};

}  // namespace

Errors run(const Options& options) {
  net::EventLoop loop;
  Context main(events::Bus(), loop);
  return Controller(main, options).run();
}

}  // namespace tactile::controller

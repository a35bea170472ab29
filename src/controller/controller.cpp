#include "controller/controller.hpp"

#include <csignal>
#include <optional>

#include "controller/commentator.hpp"
#include "controller/configuration/config_loader.hpp"
#include "controller/configuration/config_validator.hpp"
#include "controller/effects/status_writer.hpp"
#include "controller/effects/warning_writer.hpp"
#include "controller/fallback_certificate.hpp"
#include "controller/probes.hpp"
#include "controller/reconciliation/deployer.hpp"
#include "controller/reconciliation/executor.hpp"
#include "controller/reconciliation/haproxy_validator.hpp"
#include "controller/reconciliation/reconciler.hpp"
#include "controller/reconciliation/renderer.hpp"
#include "controller/resources/index_sync_tracker.hpp"
#include "controller/resources/resource_watchers.hpp"
#include "core/log.hpp"

namespace tactile::controller {
namespace {

/// A change crosses threads twice: from the main loop, which does all network I/O, to the pipeline's,
/// and from there to the agent's.
struct Threads {
  events::Bus bus;
  net::EventLoop main_loop;
  net::LoopThread pipeline_thread{"pipeline"};
  Context main{bus, main_loop};
  Context pipeline{bus, pipeline_thread.loop()};
};

struct ConfigurationStage {
  ConfigurationStage(Threads& threads, const Overrides& overrides)
      : loader(threads.main, overrides), validator(threads.main, threads.pipeline) {}

  ConfigLoader loader;
  ConfigValidator validator;
};

struct WatchStage {
  WatchStage(Threads& threads, kube::Client& client, const config::Config& config)
      : tracker(threads.main, config), watchers(threads.main, client, config) {}

  IndexSyncTracker tracker;
  ResourceWatchers watchers;
};

struct ReconciliationStage {
  ReconciliationStage(Threads& threads, kube::Client& client, const SharedConfig& config,
                      pipeline::Pipeline& pipeline, const std::string& haproxy)
      : reconciler(threads.main),
        executor(threads.pipeline, pipeline),
        renderer(threads.pipeline, pipeline),
        validator(threads.pipeline, pipeline, haproxy),
        statuses(threads.main, client, config),
        warnings(threads.main, client) {}

  Reconciler reconciler;
  Executor executor;
  Renderer renderer;
  HAProxyValidator validator;
  StatusWriter statuses;
  WarningWriter warnings;
};

/// Starts in five stages: (1) load a configuration, (2) wait until it is valid, (3) start the
/// watchers, (4) wait until each has listed its resource, (5) reconcile. Stops in reverse.
class Controller : public Component {
 public:
  Controller(Threads& threads, const LocalOptions& options)
      : Component(threads.main),
        threads_(threads),
        options_(options),
        commentator_(threads.main, options.trace),
        client_(threads.main_loop, options.cluster) {
    on<ConfigInvalidEvent>([this](const auto& event) { give_up(event.data.errors); });
    on<ConfigValidatedEvent>([this](const auto& event) {
      if (const auto started = start(event.data.config); !started) return give_up(started.error());
      bus().publish(ControllerStartedEvent{}, event.correlation);
    });
    on<ControllerShutdownEvent>([this](const auto& /*event*/) { threads_.main_loop.stop(); });
  }

  Errors run() {
    threads_.main_loop.on_signal({SIGTERM, SIGINT}, [this](int signal) {
      bus().publish(ControllerShutdownEvent{signal == SIGTERM ? "SIGTERM" : "SIGINT"});
    });
    configuration_.emplace(threads_, options_.overrides);
    bus().publish(ConfigResourceChangedEvent{options_.config_text, options_.config_file});
    bus().start();
    threads_.main_loop.run();
    stop();
    return errors_;
  }

 private:
  Result<void, Errors> start(const SharedConfig& config) {
    auto probes =
        net::HttpServer::listen(threads_.main_loop, "", config->controller.healthz_port,
                                answer_probes([this] { return deployer_ && deployer_->serving(); }));
    if (!probes) return fail(Errors{probes.error().within("health probes")});
    probes_ = *std::move(probes);

    const auto certificate = fallback_certificate(options_.directory);
    if (!certificate) return fail(Errors{certificate.error()});
    auto pipeline =
        pipeline::Pipeline::create(*config, options_.haproxy_version, {.fallback_certificate = *certificate});
    if (!pipeline) return fail(pipeline.error());
    pipeline_ = *std::move(pipeline);

    // The last step that can fail, since the agent takes over a running HAProxy and stops it when it goes.
    auto deployer =
        Deployer::start(threads_.pipeline, pipeline_->rollout(), {options_.directory, options_.haproxy});
    if (!deployer) return fail(Errors{deployer.error()});
    deployer_ = *std::move(deployer);

    // Stage 5 has to hear the first listings, and rests until IndexSynchronizedEvent.
    reconciliation_.emplace(threads_, client_, config, *pipeline_, options_.haproxy);
    watches_.emplace(threads_, client_, *config);
    return {};
  }

  void give_up(const Errors& errors) {
    errors_ = errors;
    threads_.main_loop.stop();
  }

  void stop() {
    probes_.reset();
    threads_.pipeline_thread.stop();
    reconciliation_.reset();
    deployer_.reset();
    log::debug("stopped", {{"stage", "reconciliation"}});
    watches_.reset();
    log::debug("stopped", {{"stage", "watchers"}});
    configuration_.reset();
    log::debug("stopped", {{"stage", "configuration"}});
  }

  Threads& threads_;
  const LocalOptions& options_;
  EventCommentator commentator_;
  kube::Client client_;
  std::optional<ConfigurationStage> configuration_;
  std::optional<WatchStage> watches_;
  std::unique_ptr<pipeline::Pipeline> pipeline_;
  std::unique_ptr<Deployer> deployer_;
  std::optional<ReconciliationStage> reconciliation_;
  std::unique_ptr<net::HttpServer> probes_;
  Errors errors_;
};

}  // namespace

Errors run_local(const LocalOptions& options) {
  Threads threads;
  return Controller(threads, options).run();
}

}  // namespace tactile::controller

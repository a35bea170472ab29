#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "controller/admission/config_trial.hpp"
#include "controller/configuration/config_watcher.hpp"

namespace tactile::controller {

/// Serves the validating webhooks, on a thread of its own. Every replica does.
class Webhook {
 public:
  struct Options {
    /// Holds tls.crt, tls.key and token. Without it, the controller's credentials serve.
    std::optional<std::filesystem::path> cert_dir;
    /// None if the configuration is a file.
    std::optional<ConfigReference> config;
    ConfigTrials::Options trials;
  };

  /// Before the bus starts. A failure to start is published as ControllerShutdownEvent.
  Webhook(const events::Bus& bus, Options options);
  ~Webhook();

 private:
  class Server;
  net::LoopThread thread_{"webhook", net::LoopThread::Start::later};
  Context context_;
  std::unique_ptr<Server> server_;
};

}  // namespace tactile::controller

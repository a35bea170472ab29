#include <csignal>

#include "agent/listener.hpp"
#include "cli/commands.hpp"
#include "core/duration.hpp"
#include "haproxy/version.hpp"
#include "net/probes.hpp"
#include "net/respawn.hpp"

namespace tactile::cli {
namespace {

Result<std::chrono::milliseconds> duration_option(std::string_view name, const std::string& text) {
  const auto duration = parse_duration(text);
  return duration ? duration : fail("{}: '{}' {}", name, text, duration.error().message);
}

Result<agent::Listener::Options> prepare(const AgentOptions& options) {
  const auto endpoint = net::Endpoint::parse(options.listen);
  if (!endpoint) return fail(endpoint.error().within("--listen"));
  const auto drift_interval = duration_option("--drift-interval", options.drift_interval);
  if (!drift_interval) return fail(drift_interval.error());
  const auto stop_timeout = duration_option("--stop-timeout", options.stop_timeout);
  if (!stop_timeout) return fail(stop_timeout.error());

  agent::Listener::Options made{*endpoint,
                                options.tls_dir,
                                {.directory = options.dir,
                                 .stop_timeout = *stop_timeout,
                                 .drift_interval = *drift_interval,
                                 .keeps_term = true}};
  if (!options.haproxy.empty()) {
    if (const auto version = haproxy::Version::detect(options.haproxy); !version) {
      return fail(version.error().within("--haproxy"));
    }
    made.agent.haproxy = options.haproxy;
  }
  return made;
}

Result<> serve(const AgentOptions& options) {
  const auto prepared = prepare(options);
  if (!prepared) return fail(prepared.error());
  const auto healthz = net::Endpoint::parse(options.healthz);
  if (!healthz) return fail(healthz.error().within("--healthz"));

  net::EventLoop loop;
  loop.on_signal({SIGTERM, SIGINT}, [&](int /*signal*/) { loop.stop(); });
  // The probes come first, so that a start that fails on their port leaves a running HAProxy alone.
  std::unique_ptr<agent::Listener> listener;
  const auto probes = net::HttpServer::listen(loop, healthz->address, healthz->port,
                                              net::answer_probes([&] { return listener->in_step(); }));
  if (!probes) return fail(probes.error().within("--healthz"));
  auto started = agent::Listener::start(loop, *prepared);
  if (!started) return fail(started.error());
  listener = *std::move(started);
  log::info("waiting for a controller", {{"listen", options.listen}});
  loop.run();
  log::info("stopping");
  return {};
}

}  // namespace

int run_agent(const AgentOptions& options) {
  const auto work = [&] {
    const Result<> served = serve(options);
    if (!served) log::error(served.error().to_string());
    return served ? 0 : 1;
  };
  return options.respawn ? net::run_with_respawn(work) : work();
}

}  // namespace tactile::cli

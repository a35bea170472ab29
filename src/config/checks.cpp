#include "config/checks.hpp"

#include <algorithm>
#include <set>

namespace tactile::config {
namespace {

/// The rules of client-go, which pauses for up to 1.2 times `retryPeriod`.
const char* election_fault(const LeaderElection& election) {
  if (election.retry_period.count() <= 0) return "retryPeriod must be above zero";
  if (election.lease_duration < std::chrono::seconds(1)) return "leaseDuration must be at least 1s";
  if (election.lease_duration <= election.renew_deadline)
    return "leaseDuration must be longer than renewDeadline";
  if (5 * election.renew_deadline <= 6 * election.retry_period)
    return "renewDeadline must be longer than 1.2 times retryPeriod";
  return nullptr;
}

}  // namespace

Errors check_settings(const Config& config, bool for_fleet) {
  Errors errors;
  const auto report = [&](std::string_view field, std::string_view problem) {
    auto place = config.places.find(field.substr(0, field.find('.')));
    if (place == config.places.end()) place = config.places.find("");
    errors.push_back(
        {fmt::format("{}: {}", field, problem), place == config.places.end() ? Position() : place->second});
  };
  const ControllerSettings& controller = config.controller;
  const std::multiset ports = {controller.healthz_port, controller.metrics_port, controller.debug_port,
                               controller.webhook_port};
  for (const int port : std::set(ports.begin(), ports.end())) {
    // A port that couldn't be read is 0, and has been reported.
    if (port != 0 && ports.count(port) > 1)
      report("controller", fmt::format("port {} is given more than one job", port));
  }
  if (const char* fault = election_fault(controller.leader_election))
    report("controller.leaderElection", fault);
  for (const auto& [name, watched] : config.watched_resources) {
    const auto in_metadata = [](const JsonPath& path) { return path.starts_with("metadata"); };
    if (watched.store == StoreKind::on_demand && !std::ranges::all_of(watched.index_by, in_metadata)) {
      errors.push_back({fmt::format("watchedResources.{}.indexBy: an on-demand store knows only `metadata`; "
                                    "set `store: full`",
                                    name),
                        watched.where});
    }
  }
  if (for_fleet && config.fleet.pod_selector.empty()) {
    report("podSelector", "it must name the labels of the HAProxy pods, unless --local is given");
  }
  if (for_fleet && config.fleet.credentials_secret.empty()) {
    report("credentialsSecretRef",
           "it must name the Secret for TLS with the agents, unless --local is given");
  }
  return errors;
}

Errors check_json_paths(const Config& config) {
  Errors errors;
  for (const WrittenPath& path : config.written_paths) {
    if (const auto parsed = JsonPath::parse(path.text); !parsed) {
      errors.push_back({fmt::format("{}: {}", path.field, parsed.error().message), path.where});
    }
  }
  return errors;
}

Errors in_order(Errors errors) {
  std::multimap<std::tuple<std::string, int, int>, Error> sorted;
  for (const Error& error : errors)
    sorted.emplace(std::tuple(error.where.file, error.where.line, error.where.column), error);
  errors.clear();
  for (auto& [position, error] : sorted) errors.push_back(std::move(error));
  return errors;
}

}  // namespace tactile::config

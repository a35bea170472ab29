#include "controller/fleet/discovery.hpp"

#include <algorithm>

namespace tactile::controller {

void Discovery::update(const store::ChangeSet& changes) {
  if (changes.complete) candidates_.clear();
  for (const auto& [key, pod] : changes.objects) {
    const std::string_view address = pod["status"]["podIP"].as_string();
    const std::string_view phase = pod["status"]["phase"].as_string();
    if (address.empty() || phase == "Succeeded" || phase == "Failed") {
      candidates_.erase(key.name);
    } else {
      candidates_[key.name] = {std::string(address),
                               std::string(pod["metadata"]["creationTimestamp"].as_string())};
    }
  }
  // A pod on its way out may still show an address that a newer one has been given.
  std::map<std::string_view, const Candidate*> holders;
  for (const auto& [name, candidate] : candidates_) {
    const Candidate*& holder = holders[candidate.address];
    if (holder == nullptr || holder->created < candidate.created) holder = &candidate;
  }
  std::vector<Pod> pods;
  for (const auto& [name, candidate] : candidates_) {
    if (holders.at(candidate.address) == &candidate) pods.push_back({name, candidate.address});
  }
  if (changes.complete || announced_ != pods) announce(pods);
}

void Discovery::announce(const std::vector<Pod>& pods) {
  const std::vector<Pod> before = std::exchange(announced_, pods).value_or(std::vector<Pod>());
  const events::CorrelationId id = bus_.new_correlation();
  for (const Pod& pod : before) {
    if (std::ranges::find(pods, pod) == pods.end()) bus_.publish(HAProxyPodRemovedEvent{pod}, id);
  }
  for (const Pod& pod : pods) {
    if (std::ranges::find(before, pod) == before.end()) bus_.publish(HAProxyPodAddedEvent{pod}, id);
  }
  bus_.publish(HAProxyPodsDiscoveredEvent{pods}, id);
}

}  // namespace tactile::controller

#pragma once

#include <map>
#include <set>
#include <string>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "kube/write_queue.hpp"

namespace tactile::controller {

/// The API server deletes an Event after its `--event-ttl`, an hour by default.
struct EventRenewal {
  net::Clock::duration after_creating = std::chrono::minutes(61);
  /// Of an Event that was found to exist, at an unknown age.
  net::Clock::duration after_finding = std::chrono::minutes(10);
};

/// Logs each new warning and rejection, and records it as a Warning Event on its object. While it holds,
/// the Event is made again once it has expired.
class WarningWriter : public Component {
 public:
  WarningWriter(Context& context, kube::Client& client, EventRenewal renewal = {});

 private:
  struct Warning {
    render::ObjectRef ref;
    Value object;
    std::string_view reason;
    std::string message;

    [[nodiscard]] std::string id() const;
  };

  void report(const Event<DeploymentCompletedEvent>& event);
  void report(const render::ObjectRef& ref, const render::Effects& effects);
  void record(const Warning& warning, net::Clock::duration delay);

  EventRenewal renewal_;
  kube::WriteQueue writes_;
  /// The ids of the warnings that hold.
  std::map<render::ObjectRef, std::set<std::string>> holding_;
};

}  // namespace tactile::controller

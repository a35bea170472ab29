#pragma once

#include <memory>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "controller/resources/url_memory.hpp"
#include "kube/client.hpp"

namespace tactile::controller {

/// Start-up stages 3 to 5 for one configuration: its watchers, and its pipeline on a thread of its own.
/// All its components share one scope of the bus.
class Generation {
 public:
  struct Surroundings {
    Context& main;
    kube::Client& client;
    std::string ns;
    std::string haproxy;
    haproxy::Version haproxy_version;
  };

  /// On the main loop.
  static Result<std::unique_ptr<Generation>, Errors> start(const Surroundings& around,
                                                           const SharedConfig& config,
                                                           std::string fallback_certificate,
                                                           UrlMemory urls = {});
  /// Waits for the render and the checks that are under way. After `detach`, any thread may do so.
  ~Generation();

  [[nodiscard]] events::Bus& bus();
  /// Until `detach`.
  [[nodiscard]] const UrlMemory& urls() const;
  /// Gives the system what the listings and the first render have left free.
  void release_free_memory();
  /// Ends all that runs on the main loop, in the reverse order of starting.
  void detach();

 private:
  struct Stages;
  explicit Generation(std::unique_ptr<Stages> stages);
  std::unique_ptr<Stages> stages_;
};

}  // namespace tactile::controller

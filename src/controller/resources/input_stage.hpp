#pragma once

#include <memory>

#include "controller/component.hpp"
#include "controller/events/configuration.hpp"
#include "controller/resources/url_memory.hpp"
#include "kube/client.hpp"

namespace tactile::controller {

/// All that feeds one generation: watchers, the index tracker, on-demand objects and URLs. On the main loop.
class InputStage {
 public:
  /// `ns` is the controller's namespace.
  InputStage(Context& context, kube::Client& client, const SharedConfig& config, const std::string& ns,
             UrlMemory inherited);
  ~InputStage();

  [[nodiscard]] const UrlMemory& urls() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace tactile::controller

#pragma once

#include <array>
#include <string>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "pipeline/pipeline.hpp"

namespace tactile::controller {

/// Validates rendered text: parses it on the pipeline's thread, and runs `haproxy -c` on others.
/// Destroying it waits for the checks that are under way.
class HAProxyValidator : public Component {
 public:
  HAProxyValidator(Context& context, pipeline::Pipeline& pipeline, std::string haproxy);

 private:
  struct Checker {
    net::LoopThread thread{"check"};
    bool busy = false;
  };

  void check(const Event<ValidationStartedEvent>& event);
  void conclude(Phase phase, const Result<>& outcome, CorrelationId cycle);

  pipeline::Pipeline& pipeline_;
  const std::string haproxy_;
  /// As many as the rollout asks for at once, so that a check behind what has shipped delays no change.
  std::array<Checker, 2> checkers_;
};

}  // namespace tactile::controller

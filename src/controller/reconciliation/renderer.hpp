#pragma once

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "pipeline/pipeline.hpp"

namespace tactile::controller {

/// Renders a cycle's changes. On the pipeline's thread.
class Renderer : public Component {
 public:
  Renderer(Context& context, pipeline::Pipeline& pipeline);

 private:
  void render(const Event<ReconciliationTriggeredEvent>& event);

  pipeline::Pipeline& pipeline_;
};

}  // namespace tactile::controller

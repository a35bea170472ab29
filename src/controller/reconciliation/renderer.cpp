#include "controller/reconciliation/renderer.hpp"

namespace tactile::controller {

Renderer::Renderer(Context& context, pipeline::Pipeline& pipeline) : Component(context), pipeline_(pipeline) {
  on(&Renderer::render);
}

void Renderer::render(const Event<ReconciliationTriggeredEvent>& event) {
  for (const auto& [resource, changes] : event.data.changes) pipeline_.renderer().update(resource, changes);
  for (const auto& [request, answer] : event.data.urls) pipeline_.provide(request, answer);
  const Result<> rendered = pipeline_.render();
  if (rendered) return bus().publish(TemplateRenderedEvent{}, event.correlation);
  bus().publish(TemplateRenderFailedEvent{rendered.error()}, event.correlation);
}

}  // namespace tactile::controller

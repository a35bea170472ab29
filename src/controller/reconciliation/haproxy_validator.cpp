#include "controller/reconciliation/haproxy_validator.hpp"

#include "haproxy/checker.hpp"

namespace tactile::controller {

HAProxyValidator::HAProxyValidator(Context& context, pipeline::Pipeline& pipeline, std::string haproxy)
    : Component(context), pipeline_(pipeline), haproxy_(std::move(haproxy)) {
  on<TemplateRenderedEvent>(
      [this](const auto& event) { conclude(Phase::parse, pipeline_.validate(), event.correlation); });
  on(&HAProxyValidator::check);
}

void HAProxyValidator::check(const Event<ValidationStartedEvent>& event) {
  Checker& checker = checkers_.front().busy ? checkers_.back() : checkers_.front();
  checker.busy = true;
  checker.thread.loop().post([this, &checker, job = event.data.job, cycle = event.correlation] {
    context().post([this, &checker, job, cycle, verdict = haproxy::check(haproxy_, *job)] {
      checker.busy = false;
      conclude(Phase::check, pipeline_.checked(job, verdict), cycle);
    });
  });
}

void HAProxyValidator::conclude(Phase phase, const Result<>& outcome, CorrelationId cycle) {
  if (outcome) return bus().publish(ValidationCompletedEvent{phase}, cycle);
  bus().publish(ValidationFailedEvent{phase, outcome.error()}, cycle);
}

}  // namespace tactile::controller

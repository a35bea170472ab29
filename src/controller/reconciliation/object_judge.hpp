#pragma once

#include <string>

#include "controller/component.hpp"
#include "controller/events.hpp"
#include "pipeline/pipeline.hpp"

namespace tactile::controller {

/// Answers for admission by trying objects on the warm pipeline, between its cycles. On the pipeline's
/// thread. Destroying it waits for the check that is under way.
class ObjectJudge : public Component {
 public:
  ObjectJudge(Context& context, pipeline::Pipeline& pipeline, std::string haproxy);

 private:
  void judge(const AdmissionRequestedEvent& request, CorrelationId id,
             const haproxy::Refusals& refusals = {});
  void check(const AdmissionRequestedEvent& request, CorrelationId id, const pipeline::Trial& trial);
  void decide(CorrelationId id, kube::Verdict verdict) {
    bus().publish(AdmissionDecidedEvent{std::move(verdict)}, id);
  }

  pipeline::Pipeline& pipeline_;
  const std::string haproxy_;
  std::size_t checks_waiting_ = 0;
  net::LoopThread checker_{"admission check"};
};

}  // namespace tactile::controller

#pragma once

#include <deque>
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
  struct Case {
    AdmissionRequestedEvent request;
    CorrelationId id;
    haproxy::Refusals refusals;
  };

  void enqueue(Case waiting);
  /// One for each turn of the loop, so that a change waits for one trial and not for all.
  void take_turn();
  void judge(const Case& next);
  void check(const Case& next, const pipeline::Trial& trial);
  void decide(CorrelationId id, kube::Verdict verdict) {
    bus().publish(AdmissionDecidedEvent{std::move(verdict)}, id);
  }

  pipeline::Pipeline& pipeline_;
  const std::string haproxy_;
  std::deque<Case> cases_;
  std::size_t checks_waiting_ = 0;
  net::LoopThread checker_{"admission check"};
};

}  // namespace tactile::controller

#include "controller/leadership/leader_elector.hpp"

#include "controller/watch_failures.hpp"

namespace tactile::controller {
namespace {

kube::LeaseTiming timing_of(const config::LeaderElection& settings) {
  return {settings.lease_duration, settings.renew_deadline, settings.retry_period};
}

}  // namespace

LeaderElector::LeaderElector(Context& context, kube::Access access, std::string identity, bool alone)
    : Component(context),
      access_(std::move(access)),
      identity_(std::move(identity)),
      alone_(alone),
      comeback_(context.loop()) {
  on<ConfigActivatedEvent>([this](const auto& event) {
    wanted_ =
        alone_ ? config::LeaderElection{.enabled = false} : event.data.config->controller.leader_election;
    follow();
  });
  on<CredentialsUpdatedEvent>([this](const auto& /*event*/) {
    if (!std::exchange(has_credentials_, true)) follow();
  });
  // With no election, a second replica that came and went would otherwise lock this one out for good.
  on<InstanceDeploymentFailedEvent>([this](const auto& event) {
    if (!event.data.fenced) return;
    comeback_.start(settings_->retry_period, [this] {
      if (!retired_ && !settings_->enabled) stand();
    });
  });
}

void LeaderElector::follow() {
  // Without credentials, it would keep the lease from a replica that can deploy.
  if (retired_ || !wanted_ || !(alone_ || has_credentials_)) return;
  const config::LeaderElection& wanted = *wanted_;
  const auto earlier = std::exchange(settings_, wanted);
  if (!earlier || earlier->enabled != wanted.enabled || earlier->lease_name != wanted.lease_name) {
    leave_then([this] { stand(); });
  } else if (election_) {
    election_->retime(timing_of(wanted));
  }
}

void LeaderElector::resign(net::Task done) {
  retired_ = true;
  leave_then(std::move(done));
}

void LeaderElector::leave_then(net::Task next) {
  announce({.term = announced_.term});
  if (!election_) return next();
  if (std::exchange(after_resigning_, std::move(next))) return;
  election_->resign([this] {
    election_.reset();
    std::exchange(after_resigning_, nullptr)();
  });
}

void LeaderElector::stand() {
  if (!settings_->enabled)
    return announce({identity_, kube::next_term(announced_.term), net::Clock::time_point::max()});
  election_ = std::make_unique<kube::Election>(
      context().loop(), access_, store::ObjectKey{access_.ns, settings_->lease_name}, identity_,
      timing_of(*settings_), [this](const kube::Lead& lead) { announce(lead); },
      report_watch_failures(bus(), "the lease"));
}

void LeaderElector::announce(const kube::Lead& lead) {
  const bool leading = lead.until.has_value();
  const bool changed =
      leading != announced_.leading || lead.holder != announced_.leader || lead.term != announced_.term;
  if (changed && tenure_) std::exchange(tenure_, nullptr)->until = net::Clock::time_point::min();
  if (leading && !tenure_) tenure_ = std::make_shared<Tenure>();
  if (leading) tenure_->until = *lead.until;
  if (!changed) return;
  announced_ = {leading, lead.holder, lead.term, tenure_};
  bus().publish(announced_);
}

}  // namespace tactile::controller

#include "kube/lease.hpp"

#include <sys/utsname.h>

#include <fmt/chrono.h>
#include <random>

#include "core/json.hpp"

namespace tactile::kube {
namespace {

using std::chrono::system_clock;

const Resource kLeases{"coordination.k8s.io/v1", "leases"};
constexpr std::string_view kTermAnnotation = "tactile.dev/term";
constexpr std::chrono::seconds kResignPatience{2};

std::string micro_time() {
  const auto now = system_clock::now();
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(system_clock::to_time_t(now)),
                     now.time_since_epoch() / std::chrono::microseconds(1) % 1'000'000);
}

std::uint64_t term_of(const Value& lease) {
  return std::strtoull(std::string(lease["metadata"]["annotations"][kTermAnnotation].as_string()).c_str(),
                       nullptr, 10);
}

}  // namespace

std::string unique_identity() {
  utsname host{};
  uname(&host);
  return fmt::format("{}_{:08x}", static_cast<const char*>(host.nodename), std::random_device()());
}

std::uint64_t next_term(std::uint64_t last) {
  return std::max<std::uint64_t>(last + 1,
                                 system_clock::now().time_since_epoch() / std::chrono::milliseconds(1));
}

Election::Election(net::EventLoop& loop, Access access, store::ObjectKey lease, std::string identity,
                   LeaseTiming timing, OnLead on_lead, Watcher::OnError on_error)
    : client_(loop, std::move(access)),
      key_(std::move(lease)),
      identity_(std::move(identity)),
      timing_(timing),
      on_lead_(std::move(on_lead)),
      on_error_(std::move(on_error)),
      next_claim_(loop),
      deadline_(loop) {
  const auto on_changes = [this](const store::ChangeSet& changes) {
    // The answers to our own writes are newer than what the watch says meanwhile.
    if (lead_.until || call_) return;
    observe(changes.objects.empty() ? Value() : changes.objects.begin()->second);
    schedule({});
  };
  watcher_.emplace(
      client_,
      WatchOptions{.resource = kLeases, .field_selector = "metadata.name=" + key_.name, .ns = key_.ns},
      on_changes, on_error_);
}

void Election::observe(const Value& lease) {
  const Value& spec = lease["spec"];
  const std::string holder(spec["holderIdentity"].as_string());
  // A deleted lease stays taken for its time, since its holder doesn't know yet.
  if (!lease.is_undefined() && spec != lease_["spec"]) {
    const bool taken = !holder.empty() && holder != identity_;
    free_from_ = net::Clock::now() + std::chrono::seconds(taken ? spec["leaseDurationSeconds"].as_int() : 0);
  }
  lease_ = lease;
  if (lease.is_undefined() || holder == identity_ || (holder == lead_.holder && !lead_.until)) return;
  lead_ = {holder, std::max(lead_.term, term_of(lease))};
  deadline_.cancel();
  on_lead_(lead_);
}

void Election::schedule(net::Clock::duration pause) {
  next_claim_.start(std::max(pause, free_from_ - net::Clock::now()), [this] { claim(); });
}

Request Election::write(const Value& spec, std::uint64_t term) const {
  const bool exists = !lease_.is_undefined();
  // Its `resourceVersion` makes the write fail if someone else's came first.
  const Value metadata =
      exists ? lease_["metadata"].without("managedFields") : Value::map({{"name", key_.name}});
  const Value annotations = metadata["annotations"].with(kTermAnnotation, std::to_string(term));
  return {.verb = exists ? Verb::update : Verb::create,
          .resource = kLeases,
          .object = {key_.ns, exists ? key_.name : ""},
          .body = to_json(Value::map({{"apiVersion", kLeases.api_version},
                                      {"kind", "Lease"},
                                      {"metadata", metadata.with("annotations", annotations)},
                                      {"spec", spec}})),
          .timeout = timing_.renew_deadline / 2};
}

void Election::claim() {
  const net::Clock::time_point sent = net::Clock::now();
  if (lead_.until && *lead_.until <= sent) step_down();
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(timing_.duration).count();
  Value spec = lease_["spec"].with("leaseDurationSeconds", seconds).with("renewTime", micro_time());
  if (spec["holderIdentity"] != identity_) {
    const std::int64_t transitions = lease_.is_undefined() ? 0 : spec["leaseTransitions"].as_int() + 1;
    spec = spec.with("holderIdentity", identity_)
               .with("acquireTime", micro_time())
               .with("leaseTransitions", transitions);
  }
  const std::uint64_t term = lead_.until ? lead_.term : next_term(std::max(lead_.term, term_of(lease_)));
  call_ = client_.send(write(spec, term), [this, sent](const Result<std::string, ApiError>& answer) {
    call_.reset();
    if (answer) return on_claimed(parse_json(*answer).value_or(Value()), sent);
    const bool raced = answer.error().code == kConflict || answer.error().code == kNotFound;
    if (!raced) on_error_(answer.error());
    reread([this, raced] { schedule(raced ? timing_.retry_period / 10 : timing_.retry_period); });
  });
}

void Election::on_claimed(const Value& lease, net::Clock::time_point sent) {
  observe(lease);
  schedule(timing_.retry_period);
  const net::Clock::time_point until = sent + timing_.renew_deadline;
  if (until <= net::Clock::now()) return;  // This process was paused, and the answer is stale.
  lead_ = {identity_, term_of(lease), until};
  deadline_.start(until - net::Clock::now(), [this] { step_down(); });
  on_lead_(lead_);
}

void Election::reread(net::Task next) {
  const Request request{
      .verb = Verb::get, .resource = kLeases, .object = key_, .timeout = timing_.renew_deadline / 2};
  call_ = client_.send(request, [this, next = std::move(next)](const Result<std::string, ApiError>& answer) {
    const net::Task then = next;
    call_.reset();
    if (answer || answer.error().code == kNotFound)
      observe(answer ? parse_json(*answer).value_or(Value()) : Value());
    then();
  });
}

void Election::step_down() {
  deadline_.cancel();
  if (!lead_.until) return;
  lead_ = {"", lead_.term};
  on_lead_(lead_);
}

void Election::resign(net::Task done) {
  watcher_.reset();
  next_claim_.cancel();
  const bool may_hold = lead_.until || call_;
  call_.reset();
  step_down();
  on_lead_ = [](const Lead& /*lead*/) {};
  const auto finish = [this, done = std::move(done)] {
    next_claim_.cancel();
    client_.loop().post(done);
    call_.reset();
  };
  if (!may_hold) return finish();
  next_claim_.start(kResignPatience, finish);
  // A claim that was just called off may have landed.
  reread([this, finish] {
    if (lease_["spec"]["holderIdentity"] != identity_) return finish();
    const Value spec = lease_["spec"]
                           .with("holderIdentity", "")
                           .with("leaseDurationSeconds", 1)
                           .with("renewTime", micro_time());
    call_ = client_.send(write(spec, term_of(lease_)), [finish](const auto& /*answer*/) { finish(); });
  });
}

}  // namespace tactile::kube

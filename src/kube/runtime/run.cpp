#include "kube/runtime/run.hpp"

#include <atomic>
#include <csignal>
#include <list>
#include <thread>

#include "kube/fields.hpp"
#include "kube/lease.hpp"
#include "kube/metrics.hpp"
#include "kube/runtime/cache.hpp"
#include "kube/runtime/work_queue.hpp"
#include "net/probes.hpp"
#include "net/server_tls.hpp"

namespace tactile::kube {
namespace {

using net::Clock;
using net::HttpServer;

/// A running program. The loop's thread does the I/O, the workers reconcile, and the webhooks have a thread
/// too.
class Runtime {
 public:
  Runtime(const Parts& parts, const RunOptions& options, Access access)
      : parts_(parts),
        options_(options),
        access_(std::move(access)),
        client_(loop_, access_),
        cluster_(client_, caches_, parts.name, [this] { return Clock::now() < lead_until_.load(); }) {}

  Result<> run() {
    if (auto listening = listen(); !listening) return listening;
    loop_.on_signal({SIGTERM, SIGINT}, [this](int /*signal*/) { stop(); });
    for (const Controller& controller : parts_.controllers) {
      lanes_.emplace_back(controller);
      watch(controller.type);
      for (const Type& owned : controller.owned) watch(owned);
      for (const auto& [read, affected] : controller.read) watch(read);
    }
    loop_.run();
    webhook_thread_.stop();
    return {};
  }

 private:
  struct Lane {
    const Controller& controller;
    WorkQueue queue{};
  };

  Result<> listen() {
    if (options_.probe_port != 0) {
      const auto probes = net::answer_probes([this] { return unlisted_ == 0 && !stopping_; });
      auto opened = HttpServer::listen(
          loop_, "", options_.probe_port, [this, probes](const auto& request, const auto& respond) {
            request.path == "/metrics" ? respond(scrape()) : probes(request, respond);
          });
      if (!opened) return fail(opened.error().within("--probe-port"));
      probes_ = *std::move(opened);
    }
    if (options_.cert_dir.empty()) return {};
    const auto tls = net::ServerTls::open(options_.cert_dir);
    if (!tls) return fail(tls.error().within("--cert-dir"));
    auto opened = HttpServer::listen(
        webhook_thread_.loop(), "", options_.webhook_port,
        answer_reviews([this](const std::string& path) { return reviewer_of(path); }), *tls);
    if (!opened) return fail(opened.error().within("--webhook-port"));
    webhooks_ = *std::move(opened);
    webhook_thread_.start();
    return {};
  }

  Reviewer reviewer_of(const std::string& path) {
    const auto found =
        std::ranges::find(parts_.webhooks, path, [](const auto& entry) { return entry.first.path; });
    if (found == parts_.webhooks.end()) return nullptr;
    return [this, &entry = *found](const Review& review, const Decide& decide) {
      const Decide report = [&, decide](const Verdict& verdict) {
        const bool allowed = verdict.denial.empty();
        reviews_.Add({{"webhook", entry.first.name}, {"allowed", allowed ? "true" : "false"}}).Increment();
        if (!allowed) log::info("denied", {{"webhook", entry.first.name}, {"reason", verdict.denial}});
        decide(verdict);
      };
      try {
        entry.second(review, report);
      } catch (const std::exception& error) {
        report(Verdict::deny("the validator failed: {}", error.what()));
      }
    };
  }

  HttpServer::Response scrape() {
    for (const Lane& lane : lanes_) {
      depths_.Add({{"controller", lane.controller.type.plural}}).Set(static_cast<double>(lane.queue.size()));
    }
    leader_.Set(Clock::now() < lead_until_.load() ? 1 : 0);
    return {200, metrics::to_text(registry_), metrics::kContentType};
  }

  void watch(const Type& type) {
    const std::string name = type.resource().to_string();
    const auto on_change = [this, name](const Value& before, const Value& after) {
      // A replica that comes to lead goes through every object.
      if (Clock::now() >= lead_until_.load()) return;
      for (Lane& lane : lanes_) {
        for (const Value* object : {&before, &after}) {
          if (!object->is_undefined()) enqueue(lane, name, *object);
        }
      }
    };
    const auto on_listed = [this] {
      if (--unlisted_ == 0 && !stopping_) stand();
    };
    if (caches_.try_emplace(name, client_, type.resource(), on_change, on_listed).second) ++unlisted_;
  }

  void enqueue(Lane& lane, const std::string& resource, const Value& object) const {
    const Controller& controller = lane.controller;
    const auto is_it = [&](const Type& type) { return type.resource().to_string() == resource; };
    const Key key = Key::of(object);
    if (is_it(controller.type)) lane.queue.add(key);
    if (const Value owner = controller_of(object);
        owner["kind"] == controller.type.kind && std::ranges::any_of(controller.owned, is_it)) {
      lane.queue.add({controller.type.namespaced ? key.ns : "", std::string(owner["name"].as_string())});
    }
    for (const auto& [type, affected] : controller.read) {
      if (!affected || !is_it(type)) continue;
      try {
        for (const Key& other : affected(key, cluster_)) lane.queue.add(other);
      } catch (const std::exception& error) {
        log::error("cannot tell what a change affects",
                   {{"object", key.to_string()}, {"error", error.what()}});
      }
    }
  }

  /// Only with full caches, so that a new leader can start at once.
  void stand() {
    if (!options_.leader_elect) return follow({.until = Clock::time_point::max()});
    election_.emplace(
        loop_, access_, Key{access_.ns, parts_.name}, unique_identity(), LeaseTiming(),
        [this](const Lead& lead) { follow(lead); },
        [](const ApiError& error) {
          log::warn("the election failed; retrying", {{"error", error.message}});
        });
  }

  void follow(const Lead& lead) {
    const bool led = Clock::now() < lead_until_.exchange(lead.until.value_or(Clock::time_point::min()));
    if (!lead.until || led || stopping_) return;
    log::info("reconciling");
    for (Lane& lane : lanes_) {
      for (const Value& object : caches_.at(lane.controller.type.resource().to_string()).list("")) {
        lane.queue.add(Key::of(object));
      }
    }
    if (!workers_.empty()) return;
    for (Lane& lane : lanes_) {
      for (int i = 0; i < options_.workers; ++i) workers_.emplace_back([this, &lane] { work(lane); });
    }
  }

  void work(Lane& lane) {
    const std::string& name = lane.controller.type.plural;
    metrics::Histogram& times = times_.Add({{"controller", name}}, metrics::kSeconds);
    while (const auto key = lane.queue.take()) {
      const auto start = Clock::now();
      if (start >= lead_until_.load()) {
        lane.queue.finish(*key, false);
        continue;
      }
      const Result<Next> next = reconcile(lane.controller, *key);
      times.Observe(metrics::seconds(Clock::now() - start));
      reconciles_.Add({{"controller", name}, {"result", next ? "success" : "error"}}).Increment();
      if (!next)
        log::error("a reconcile failed; retrying",
                   {{"controller", name}, {"object", key->to_string()}, {"error", next.error().to_string()}});
      if (next && next->requeue_after) lane.queue.add(*key, *next->requeue_after);
      lane.queue.finish(*key, !next);
    }
  }

  Result<Next> reconcile(const Controller& controller, const Key& key) {
    try {
      return controller.reconcile(key, cluster_);
    } catch (const std::exception& error) {
      return fail("it threw: {}", error.what());
    }
  }

  /// The loop has to turn for the workers' last writes, so another thread waits for them.
  void stop() {
    stopping_ = true;
    for (Lane& lane : lanes_) lane.queue.close();
    closer_ = std::jthread([this] {
      workers_.clear();
      loop_.post([this] { election_ ? election_->resign([this] { loop_.stop(); }) : loop_.stop(); });
    });
  }

  const Parts& parts_;
  const RunOptions& options_;
  Access access_;
  metrics::Registry registry_;
  metrics::Family<metrics::Counter>& reconciles_ =
      metrics::counters(registry_, "controller_reconciles_total", "Reconciles, by result.");
  metrics::Family<metrics::Histogram>& times_ =
      metrics::histograms(registry_, "controller_reconcile_seconds", "Time of a reconcile.");
  metrics::Family<metrics::Gauge>& depths_ =
      metrics::gauges(registry_, "controller_queue_depth", "Keys that wait.");
  metrics::Gauge& leader_ =
      metrics::gauges(registry_, "controller_leader", "1 if this replica reconciles.").Add({});
  metrics::Family<metrics::Counter>& reviews_ =
      metrics::counters(registry_, "controller_admission_reviews_total", "Reviews, by verdict.");

  net::EventLoop loop_;
  Client client_;
  std::list<Lane> lanes_;
  Cluster::Caches caches_;
  std::size_t unlisted_ = 0;
  std::atomic<Clock::time_point> lead_until_ = Clock::time_point::min();
  bool stopping_ = false;
  Cluster cluster_;
  std::optional<Election> election_;
  std::unique_ptr<HttpServer> probes_;
  net::LoopThread webhook_thread_{"webhooks", net::LoopThread::Start::later};
  std::unique_ptr<HttpServer> webhooks_;
  std::vector<std::jthread> workers_;
  std::jthread closer_;
};

}  // namespace

Result<> run(const Parts& parts, const RunOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  auto access = find_access(AccessSources::from_environment(options.kubeconfig));
  if (!access) return fail(access.error());
  return Runtime(parts, options, *std::move(access)).run();
}

}  // namespace tactile::kube

#include "controller/admission/webhook.hpp"

#include <algorithm>

#include "config/selector.hpp"
#include "controller/admission/paths.hpp"
#include "core/log.hpp"
#include "net/server_tls.hpp"

namespace tactile::controller {
namespace {

using kube::Decide;
using kube::Review;
using kube::Verdict;

/// The API server waits for 10 s.
constexpr auto kPatience = std::chrono::seconds(8);
constexpr std::string_view kAllowRejections = "tactile.dev/allow-rejections";
constexpr std::size_t kMostReviewsWaiting = 1024;

bool is_watched(const config::WatchedResource& watched, const Review& review) {
  const std::string ns = store::ObjectKey::of(review.object).ns;
  return watched.api_version == review.resource.api_version && watched.resources == review.resource.plural &&
         (watched.namespaces.empty() || std::ranges::count(watched.namespaces, ns) > 0) &&
         config::Selector::parse_labels(watched.label_selector)->matches(review.object) &&
         config::Selector::parse_fields(watched.field_selector)->matches(review.object);
}

/// Removing a finalizer is an update.
bool is_going(const Review& review) {
  return review.operation == Review::Operation::remove ||
         review.object["metadata"]["deletionTimestamp"].is_string();
}

/// The version that is on its way out must not refuse what only the next one understands.
bool is_upgrade(const Review& review) {
  const auto version = [](const Value& object) {
    return object["metadata"]["labels"]["app.kubernetes.io/version"];
  };
  return version(review.old_object).is_string() && version(review.old_object) != version(review.object);
}

/// Isolation makes a template that fails for every object pass, and leaves nothing served.
Verdict verdict_on_rejections(std::map<render::ObjectRef, Error> rejections,
                              const std::set<render::ObjectRef>& already, bool intended) {
  std::erase_if(rejections, [&](const auto& rejection) { return already.contains(rejection.first); });
  if (rejections.empty()) return Verdict::allow();
  const auto& [ref, error] = *rejections.begin();
  const std::string text = fmt::format("it sets aside {} more objects, such as {}: {}", rejections.size(),
                                       ref.to_string(), intended ? error.to_string() : error.describe());
  if (intended) return {.warnings = {text}};
  return Verdict::deny("{}\nIf that is intended, add the annotation {}: \"true\"", text, kAllowRejections);
}

Verdict verdict_on(const ConfigTrials::Outcome& outcome, bool already_failing) {
  if (outcome.undecided)
    return admit_unchecked("the configuration is valid, but its resources or URLs could not be read in time");
  if (outcome.failure && already_failing) {
    return admit_unchecked("the running configuration fails too, and this one with: " +
                           outcome.failure->to_string());
  }
  if (outcome.failure) return Verdict::deny("{}", outcome.failure->describe());
  Verdict verdict;
  for (const Error& error : outcome.invalid)
    verdict.denial += (verdict.denial.empty() ? "" : "\n") + error.describe();
  return verdict;
}

}  // namespace

class Webhook::Server : public Component {
 public:
  Server(Context& context, Options options)
      : Component(context), options_(std::move(options)), trials_(options_.trials) {
    if (options_.cert_dir) {
      require(open_folder());
    } else {
      on<CredentialsUpdatedEvent>([this](const auto& event) { require(use_credentials(event.data.files)); });
    }
    on(&Server::activate);
    on<DeploymentStartedEvent>([this](const auto& event) {
      if (event.data.complete) rejected_.clear();
      render::note_rejections(event.data.shipment->effects, rejected_);
    });
    on<AdmissionDecidedEvent>([this](const auto& event) { answer(event.correlation, event.data.verdict); });
    on<ReconciliationFailedEvent>([this](const auto& event) { failing_ |= event.scope == active_; });
    on<ValidationCompletedEvent>([this](const auto& event) {
      failing_ &= event.scope != active_ || event.data.phase != Phase::check;
    });
    on<ReconciliationCompletedEvent>(
        [this](const auto& event) { failing_ &= event.scope != active_ || !event.data.settled; });
  }

 private:
  struct Waiting {
    Decide decide;
    net::Timer deadline;
  };

  void require(const Result<>& opened) {
    if (!opened) bus().publish(ControllerShutdownEvent{"the webhooks can't be served", {opened.error()}});
  }

  Result<> open_folder() {
    auto tls = net::ServerTls::open(*options_.cert_dir);
    if (!tls) return fail(tls.error().within("--cert-dir"));
    tls_ = *std::move(tls);
    const auto paths = WebhookPaths::read(*options_.cert_dir);
    if (!paths) return fail(paths.error().within("--cert-dir"));
    paths_ = {*paths};
    return listen(options_.trials.overrides.applied_to({}).webhook_port);
  }

  Result<> use_credentials(const net::TlsFiles& files) {
    if (auto used = tls_->use(files); !used) return used;
    if (paths_.size() > 1) paths_.erase(paths_.begin());
    paths_.push_back(WebhookPaths::from_secret(files.key));
    return server_ ? Result<>() : listen(config_->controller.webhook_port);
  }

  Result<> listen(int port) {
    if (server_ && server_->port() == port) return {};
    auto opened = net::HttpServer::listen(
        context().loop(), "", port,
        kube::answer_reviews([this](const std::string& path) { return reviewer_of(path); }), tls_);
    if (!opened) return fail(opened.error().within("controller.webhookPort"));
    server_ = *std::move(opened);
    return {};
  }

  void activate(const Event<ConfigActivatedEvent>& event) {
    active_ = event.scope;
    config_ = event.data.config;
    failing_ = false;
    if (!server_) return;
    if (const auto moved = listen(config_->controller.webhook_port); !moved) {
      log::error("a port stays as it was", {{"error", moved.error().message}});
    }
  }

  kube::Reviewer reviewer_of(const std::string& path) {
    for (const WebhookPaths& paths : paths_) {
      if (WebhookPaths::same(path, paths.of_configuration()))
        return std::bind_front(&Server::review_configuration, this);
      if (!config_) continue;
      for (const auto& [name, watched] : config_->watched_resources) {
        if (WebhookPaths::same(path, paths.of_resource(name)))
          return std::bind_front(&Server::review_object, this, name);
      }
    }
    if (config_) return nullptr;
    return [](const Review& /*review*/, const Decide& decide) {
      decide(admit_unchecked("it is still starting"));
    };
  }

  void review_object(const std::string& resource, const Review& review, const Decide& decide) {
    const config::WatchedResource& watched = config_->watched_resources.at(resource);
    if (is_going(review) || !watched.validation_webhook || !is_watched(watched, review))
      return decide(Verdict::allow());
    if (const auto id = await(decide))
      bus().publish(AdmissionRequestedEvent{active_, resource, review.object, net::Clock::now() + kPatience},
                    *id);
  }

  void review_configuration(const Review& review, const Decide& decide) {
    const std::optional<ConfigReference>& own = options_.config;
    if (is_going(review) || !own || review.resource.plural != own->resource.plural ||
        store::ObjectKey::of(review.object) != own->key) {
      return decide(Verdict::allow());
    }
    const auto source = own->source_in(review.object);
    const auto before = own->source_in(review.old_object);
    if (review.operation == Review::Operation::update &&
        source.value_or(config::Source()) == before.value_or(config::Source())) {
      return decide(Verdict::allow());
    }
    if (!source) return decide(Verdict::deny("{}", source.error().to_string()));
    const auto id = await(decide);
    if (!id) return;
    const bool intended = review.object["metadata"]["annotations"][kAllowRejections] == "true";
    trials_.run(*source, net::Clock::now() + kPatience - std::chrono::seconds(1),
                [this, id = *id, intended, upgrade = is_upgrade(review)](const auto& outcome) {
                  context().post([this, id, outcome, intended, upgrade] {
                    Verdict verdict = verdict_on_configuration(outcome, intended, upgrade);
                    if (outcome.tests_left > 0) {
                      verdict.warnings.push_back(fmt::format(
                          "Tactile had no time for {} of the validationTests", outcome.tests_left));
                    }
                    answer(id, verdict);
                  });
                });
  }

  [[nodiscard]] Verdict verdict_on_configuration(const ConfigTrials::Outcome& outcome, bool intended,
                                                 bool upgrade) const {
    // With nothing running, no object is served that could be lost.
    if (config_ && !outcome.rejections.empty())
      return verdict_on_rejections(outcome.rejections, rejected_, intended);
    Verdict verdict = verdict_on(outcome, failing_);
    if (!upgrade || verdict.denial.empty()) return verdict;
    return admit_unchecked("it is meant for another version, and this one says: " + verdict.denial);
  }

  /// None if it has been answered already.
  std::optional<CorrelationId> await(const Decide& decide) {
    if (waiting_.size() >= kMostReviewsWaiting) {
      decide(admit_unchecked("too many reviews are waiting"));
      return std::nullopt;
    }
    const CorrelationId id = bus().new_correlation();
    Waiting& waiting = waiting_.try_emplace(id, decide, net::Timer(context().loop())).first->second;
    waiting.deadline.start(kPatience, [this, id] { answer(id, admit_unchecked("it took too long")); });
    return id;
  }

  void answer(CorrelationId id, const Verdict& verdict) {
    const auto waiting = waiting_.extract(id);
    if (!waiting) return;
    waiting.mapped().decide(verdict);
    if (!verdict.denial.empty()) log::info("denied a write", {{"reason", verdict.denial}});
  }

  Options options_;
  std::shared_ptr<net::ServerTls> tls_ = std::make_shared<net::ServerTls>();
  /// Those of the last credentials too, since API servers take a moment to follow the registration.
  std::vector<WebhookPaths> paths_;
  Scope active_ = events::kEverywhere;
  SharedConfig config_;
  /// An error keeps the active generation's changes from shipping.
  bool failing_ = false;
  std::set<render::ObjectRef> rejected_;
  std::map<CorrelationId, Waiting> waiting_;
  std::unique_ptr<net::HttpServer> server_;
  ConfigTrials trials_;
};

Webhook::Webhook(const events::Bus& bus, Options options)
    : context_(bus, thread_.loop()), server_(std::make_unique<Server>(context_, std::move(options))) {
  thread_.start();
}

Webhook::~Webhook() { thread_.stop(); }

}  // namespace tactile::controller

#include "cli/live_cluster.hpp"

#include <fmt/format.h>

#include <optional>

#include "controller/resources/http_store.hpp"
#include "controller/resources/resource_watchers.hpp"

namespace tactile::cli {
namespace {

constexpr std::size_t kRequestsAtOnce = 16;

std::string query_of(const config::WatchedResource& watch) {
  return fmt::format("{}\n{}\n{}\n{}\n{}\n{} {}", watch.api_version, watch.resources, watch.label_selector,
                     watch.field_selector, fmt::join(watch.namespaces, ","), static_cast<int>(watch.store),
                     watch.optional);
}

}  // namespace

LiveCluster::LiveCluster(kube::Access access) : client_(loop_, std::move(access)) { context_.bus().start(); }

Result<config::Source> LiveCluster::read_config(const controller::ConfigReference& reference) {
  const auto found = complete({reference.resource.api_version, reference.resource.plural}, {reference.key});
  if (!found) return fail(found.error());
  const Value& object = found->objects.at(reference.key);
  if (object.is_undefined()) return fail("{} doesn't exist", reference.name);
  return reference.source_in(object);
}

Result<offline::Listings> LiveCluster::list(const config::Config& config) {
  if (listings_.empty() && config.watched_resources.size() > 1) {
    // The server hangs up on a stranger, and requests beside the first would hide its reason.
    config::Config first;
    first.watched_resources.insert(*config.watched_resources.begin());
    if (const auto listed = list(first); !listed) return fail(listed.error());
  }
  config::Config unlisted;
  for (const auto& [name, watch] : config.watched_resources) {
    if (!listings_.contains(query_of(watch))) unlisted.watched_resources.emplace(name, watch);
  }
  auto& awaited = unlisted.watched_resources;
  std::optional<Error> failure;
  const std::vector<events::Bus::Subscription> subscriptions = {
      context_.bus().subscribe<controller::ResourceIndexUpdatedEvent>(
          context_,
          [&](const auto& event) {
            const auto listed = awaited.extract(event.data.resource);
            if (listed) listings_.emplace(query_of(listed.mapped()), event.data.changes);
            loop_.stop();
          }),
      context_.bus().subscribe<controller::ResourceWatchFailedEvent>(context_, [&](const auto& event) {
        // The right to list is enough, so a watch that fails after its listing doesn't count.
        if (event.data.routine || !awaited.contains(event.data.resource)) return;
        failure = Error{event.data.error};
        loop_.stop();
      })};
  controller::ResourceWatchers watchers(context_, client_, unlisted);
  while (!awaited.empty() && !failure) loop_.run();
  if (failure) return fail(*failure);

  offline::Listings listings;
  for (const auto& [name, watch] : config.watched_resources) listings[name] = listings_.at(query_of(watch));
  return listings;
}

Result<store::ChangeSet> LiveCluster::complete(const config::WatchedResource& resource,
                                               const std::vector<store::ObjectKey>& keys) {
  std::optional<Error> failure;
  std::map<store::ObjectKey, kube::Client::Handle> calls;
  std::size_t open = 0;
  const auto wait_until_open = [&](std::size_t most) {
    while (open > most && !failure) loop_.run();
  };
  for (const store::ObjectKey& key : keys) {
    wait_until_open(kRequestsAtOnce - 1);
    const std::tuple name(resource.api_version, resource.resources, key);
    if (failure || objects_.contains(name)) continue;
    ++open;
    calls[key] = client_.send({kube::Verb::get, {resource.api_version, resource.resources}, key},
                              [&, name](const Result<std::string, kube::ApiError>& answer) {
                                --open;
                                loop_.stop();
                                Result<Value> object = answer ? parse_json(*answer) : Value();
                                if (!answer && answer.error().code != kube::kNotFound)
                                  object = fail(Error{answer.error().message});
                                if (object) {
                                  objects_[name] = *object;
                                } else {
                                  failure = object.error();
                                }
                              });
  }
  wait_until_open(0);
  if (failure) return fail(*failure);
  store::ChangeSet whole;
  for (const store::ObjectKey& key : keys)
    whole.objects[key] = objects_.at({resource.api_version, resource.resources, key});
  return whole;
}

Result<std::string, offline::UrlFailure> LiveCluster::download(const config::Config& config,
                                                               const std::string& ns,
                                                               const render::UrlRequest& request) {
  render::UrlAnswer& answer = answers_[{request, config.allowed_origins}];
  const auto is_answered = [&] { return !answer.body.is_undefined() || !answer.error.empty(); };
  if (!is_answered()) {
    const auto subscription =
        context_.bus().subscribe<controller::HTTPResourceUpdatedEvent>(context_, [&](const auto& event) {
          answer = event.data.answer;
          loop_.stop();
        });
    controller::HTTPStore store(context_, client_, config, ns, {});
    context_.bus().publish(controller::DemandsChangedEvent{{.urls = {{request, true}}}});
    while (!is_answered()) loop_.run();
  }
  if (answer.error.empty()) return std::string(answer.body.as_string());
  return std::unexpected(offline::UrlFailure({answer.error}, answer.forbidden));
}

}  // namespace tactile::cli

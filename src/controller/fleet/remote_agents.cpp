#include "controller/fleet/remote_agents.hpp"

#include "controller/watch_failures.hpp"
#include "net/tcp.hpp"

namespace tactile::controller {
namespace {

class RemoteLink final : public Link {
 public:
  RemoteLink(net::EventLoop& loop, net::MutualTls& tls, net::Descriptor socket, const Handlers& handlers)
      : stream_(loop, tls, std::move(socket), {agent::kMaxAckBytes},
                {handlers.on_open,
                 [handlers](const std::string& bytes) {
                   const auto ack = agent::decode_ack(bytes);
                   ack ? handlers.on_ack(*ack) : handlers.on_close(ack.error().message);
                 },
                 handlers.on_close}) {}

  void send(net::Message update) override { stream_.send(std::move(update)); }

 private:
  net::TlsStream stream_;
};

}  // namespace

RemoteAgents::RemoteAgents(Context& context, kube::Client& client, std::string ns)
    : Component(context),
      client_(client),
      ns_(std::move(ns)),
      tls_(net::MutualTls::Side::client, agent::kControllerName, agent::kAgentName),
      credentials_(context, tls_),
      discovery_(context.bus()) {
  on(&RemoteAgents::follow);
}

void RemoteAgents::follow(const Event<ConfigActivatedEvent>& event) {
  const config::Fleet before = std::exchange(fleet_, event.data.config->fleet);
  if (fleet_.credentials_secret != before.credentials_secret) {
    watch(secret_,
          {.resource = {"v1", "secrets"}, .field_selector = "metadata.name=" + fleet_.credentials_secret},
          [this](const store::ChangeSet& changes) {
            if (changes.objects.empty() && !changes.complete) return;
            bus().publish(SecretResourceChangedEvent{
                changes.objects.empty() ? Value() : changes.objects.begin()->second});
          });
  }
  if (fleet_.pod_selector != before.pod_selector) {
    watch(pods_, {.resource = {"v1", "pods"}, .label_selector = fleet_.pod_selector},
          [this](const store::ChangeSet& changes) { discovery_.update(changes); });
  }
}

void RemoteAgents::watch(std::optional<kube::Watcher>& watcher, kube::WatchOptions options,
                         kube::Watcher::OnChanges on_changes) {
  options.ns = ns_;
  watcher.emplace(client_, options, std::move(on_changes),
                  report_watch_failures(bus(), "the fleet's " + options.resource.plural));
}

Result<std::unique_ptr<Link>> RemoteAgents::dial(const Pod& pod, const Link::Handlers& handlers) {
  if (!tls_.loaded())
    return fail("there are no credentials yet from Secret {}/{}", ns_, fleet_.credentials_secret);
  auto socket = net::connect({pod.address, fleet_.agent_port});
  if (!socket) return fail(socket.error());
  return std::make_unique<RemoteLink>(context().loop(), tls_, std::move(*socket), handlers);
}

}  // namespace tactile::controller

#include "agent/listener.hpp"

#include <mimalloc.h>

#include <algorithm>

#include "core/disk.hpp"
#include "core/log.hpp"

namespace tactile::agent {
namespace {

using net::TlsFiles;

constexpr auto kRereadInterval = std::chrono::seconds(1);
/// Past this many that have proved nothing yet, the oldest makes room, so that idle ones lock nobody out.
constexpr std::ptrdiff_t kMaxHandshakes = 64;

void log_outcome(const Ack& ack) {
  using Outcome = Ack::Outcome;
  if (ack.outcome == Outcome::started) log::info("started HAProxy", {{"reason", ack.reason}});
  if (ack.outcome == Outcome::reloaded) log::info("reloaded HAProxy", {{"reason", ack.reason}});
  if (ack.outcome == Outcome::applied) log::debug("applied at run time", {{"commands", ack.commands}});
  if (ack.outcome == Outcome::failed) log::error("an update failed", {{"error", ack.reason}});
  if (ack.outcome == Outcome::refused) log::warn("refused an update", {{"error", ack.reason}});
}

}  // namespace

Listener::Listener(net::EventLoop& loop, std::filesystem::path tls_directory)
    : loop_(loop),
      tls_directory_(std::move(tls_directory)),
      tls_(net::MutualTls::Side::server, kAgentName, kControllerName),
      reread_(loop) {}

Listener::~Listener() = default;

Result<std::unique_ptr<Listener>> Listener::start(net::EventLoop& loop, const Options& options) {
  std::unique_ptr<Listener> made(new Listener(loop, options.tls_directory));
  Listener* self = made.get();
  if (const auto loaded = self->load_credentials(); !loaded) return fail(loaded.error());
  auto port = net::TcpListener::listen(
      loop, options.endpoint,
      [self](net::Descriptor socket, const std::string& peer) { self->accept(std::move(socket), peer); });
  if (!port) return fail(port.error());
  self->port_ = *std::move(port);
  auto agent = Agent::start(options.agent, [self](const Ack& ack, Sender sender) {
    self->loop_.post([self, ack, sender] { self->answer(ack, sender); });
  });
  if (!agent) return fail(agent.error());
  self->agent_ = *std::move(agent);
  self->watch_credentials();
  return made;
}

Result<> Listener::load_credentials() {
  TlsFiles files;
  for (const auto& [name, text] : files.by_name()) {
    auto read = read_file(tls_directory_ / name);
    if (!read) return fail(read.error());
    *text = *std::move(read);
  }
  if (tls_.loaded() && files == files_) return {};
  files_ = files;
  const auto loaded = tls_.load(files);
  if (!loaded) return fail(loaded.error().within("{}", tls_directory_.string()));
  log::info("loaded the credentials");
  return {};
}

void Listener::watch_credentials() {
  reread_.start(kRereadInterval, [this] {
    const auto loaded = load_credentials();
    const std::string complaint = loaded ? "" : loaded.error().message;
    if (std::exchange(complaint_, complaint) != complaint && !loaded) {
      log::error("the credentials are bad; those in use stay", {{"error", complaint}});
    }
    watch_credentials();
  });
}

void Listener::accept(net::Descriptor socket, const std::string& peer) {
  const auto is_unproved = [](const auto& connection) { return !connection.second.open; };
  if (std::ranges::count_if(connections_, is_unproved) >= kMaxHandshakes) {
    connections_.erase(std::ranges::find_if(connections_, is_unproved));
  }
  const Sender sender = ++last_sender_;
  net::TlsStream::Handlers handlers{
      .on_open =
          [this, sender, peer] {
            connections_.at(sender).open = true;
            log::info("a controller connected", {{"peer", peer}});
          },
      .on_message = [this, sender](std::string bytes) { agent_->submit(std::move(bytes), sender); },
      .on_close =
          [this, sender, peer](const std::string& reason) {
            // Anyone can open a connection, so those that prove nothing can't fill the log.
            log::write(connections_.at(sender).open ? log::Level::info : log::Level::debug,
                       "a connection ended", {{"peer", peer}, {"reason", reason}});
            connections_.erase(sender);
          }};
  connections_[sender].stream = std::make_unique<net::TlsStream>(
      loop_, tls_, std::move(socket), net::TlsStream::Options{kMaxMessageBytes}, std::move(handlers));
}

void Listener::answer(const Ack& ack, Sender sender) {
  if (const auto found = connections_.find(sender); found != connections_.end()) {
    found->second.stream->send(std::make_shared<const std::string>(encode(ack)));
  }
  log_outcome(ack);
  // A snapshot has passed through this thread's heap.
  if (ack.outcome == Ack::Outcome::started) ::mi_collect(true);
}

}  // namespace tactile::agent

#include "validation/request/sandbox.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <csignal>

#include "core/disk.hpp"
#include "haproxy/alerts.hpp"
#include "haproxy/layout.hpp"

namespace tactile::validation {
namespace {

constexpr auto kStartTimeout = std::chrono::seconds(30);
constexpr auto kTimeout = std::chrono::seconds(5);
constexpr std::string_view kOutputPath = "state/output";

/// Through the folder's descriptor, since its path may be longer than a socket address can hold.
Result<net::Descriptor> listen_in(const net::Descriptor& folder, const std::string& name) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::ranges::copy(fmt::format("/proc/self/fd/{}/{}", folder.get(), name), address.sun_path);
  net::Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!socket || ::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) != 0 ||
      ::listen(socket.get(), SOMAXCONN) != 0) {
    return net::fail_system("listen on", name);
  }
  return socket;
}

/// 0 if the request doesn't go to that bind.
int port_for(const config::Request& request, const Confined::Bind& bind) {
  for (const Address& address : bind.addresses) {
    const int port = request.port != 0 ? request.port : address.first_port;
    if (address.has(port) && (request.port != 0 || bind.tls == request.tls)) return port;
  }
  return 0;
}

}  // namespace

Result<std::unique_ptr<Sandbox>> Sandbox::start(const std::string& binary, const FileSet& files) {
  auto confined = confine(files);
  if (!confined) return fail(confined.error());
  std::unique_ptr<Sandbox> sandbox(new Sandbox(*std::move(confined)));
  if (auto prepared = sandbox->prepare(files); !prepared) return fail(prepared.error());
  if (auto launched = sandbox->launch(binary); !launched) return fail(launched.error());
  return sandbox;
}

Sandbox::~Sandbox() {
  if (haproxy_) {
    haproxy_->signal(SIGKILL);
    haproxy_->wait(kTimeout);
  }
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Result<> Sandbox::prepare(const FileSet& files) {
  const auto made = haproxy::make_scratch_directory(files);
  if (!made) return fail(made.error());
  folder_ = *made;
  for (const auto& [path, text] : confined_.files) {
    if (auto written = haproxy::write_output(folder_, path, text); !written) return written;
  }
  const net::Descriptor folder(::open(folder_.c_str(), O_PATH | O_CLOEXEC));
  for (const Confined::Server& server : confined_.servers) {
    auto listener = listen_in(folder, server.socket);
    if (!listener) return fail(listener.error());
    listeners_.push_back(*std::move(listener));
  }
  return {};
}

Result<> Sandbox::launch(const std::string& binary) {
  const net::Descriptor output(::open((folder_ / kOutputPath).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  if (!output) return net::fail_system("make", kOutputPath);
  net::Program program{haproxy::config_arguments(), folder_};
  program.arguments.insert(program.arguments.begin(), {binary, "-db", "-V"});
  auto process = net::Process::start(program, output);
  if (!process) return fail(process.error());
  haproxy_ = *std::move(process);

  // It answers only once every bind is open.
  const auto deadline = std::chrono::steady_clock::now() + kStartTimeout;
  while (command("show version").value_or("").empty()) {
    if (haproxy_->wait(std::chrono::milliseconds(2))) {
      const auto alerts = haproxy::alerts_in(read_file(folder_ / kOutputPath).value_or(""));
      return fail("HAProxy doesn't start once it is confined: {}", haproxy::join(alerts, ' '));
    }
    if (std::chrono::steady_clock::now() > deadline)
      return fail("HAProxy hasn't started in {} s", kStartTimeout.count());
  }
  return {};
}

Result<std::string> Sandbox::command(const std::string& line) const {
  auto socket = net::UnixSocket::connect(folder_ / haproxy::kRuntimeSocket);
  if (!socket) return fail(socket.error());
  return socket->exchange(line + "\n", kTimeout);
}

Result<net::UnixSocket> Sandbox::connect(const config::Request& request) {
  for (const Confined::Bind& bind : confined_.binds) {
    const int port = port_for(request, bind);
    // One inside a false `.if` has no socket.
    std::error_code ignored;
    if (port == 0 || !std::filesystem::exists(folder_ / bind.socket, ignored)) continue;
    const auto reply = command(fmt::format("experimental-mode on; set var {} str({}); set var {} int({})",
                                           kClientVariable, request.client, kPortVariable, port));
    if (!reply) return fail(reply.error());
    if (!haproxy::split(*reply, "\n").empty()) return fail("cannot set the client's address: {}", *reply);
    auto socket = net::UnixSocket::connect(folder_ / bind.socket);
    if (socket && !request.proxy_client.empty()) {
      const bool is_ipv6 = haproxy::contains(request.proxy_client, ":");
      const std::string header =
          fmt::format("PROXY TCP{} {} {}{} 40000 {}\r\n", is_ipv6 ? 6 : 4, request.proxy_client,
                      is_ipv6 ? "::ffff:" : "", kOwnAddress, port);
      // If HAProxy has already hung up, the request will find that out.
      ::send(socket->descriptor(), header.data(), header.size(), MSG_NOSIGNAL);
    }
    return socket;
  }
  if (request.port != 0) return fail("nothing binds port {}", request.port);
  return fail("nothing binds a port {} TLS", request.tls ? "with" : "without");
}

}  // namespace tactile::validation

#include "validation/request/request.hpp"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <array>
#include <future>

#include "core/json.hpp"
#include "core/pem.hpp"
#include "validation/request/client.hpp"

namespace tactile::validation {
namespace {

using config::Facts;

constexpr std::string_view kAnswer = "HTTP/1.1 200 OK\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";
constexpr char kTlsHandshake = 0x16;
constexpr const char* kNone = "none";

/// A connection that came to a server.
struct Visit {
  const Confined::Server* server = nullptr;
  /// Empty unless it was HTTP.
  std::string head;
};

/// Answers an HTTP request, and returns its head.
std::string answer(const net::Descriptor& peer) {
  const auto deadline = std::chrono::steady_clock::now() + kRequestTimeout;
  std::string received;
  std::array<char, 16384> buffer{};
  while (!haproxy::contains(received, kEndOfHead)) {
    if (received.starts_with(kTlsHandshake) || peer.wait(POLLIN, deadline) == 0) return "";
    const ssize_t count = ::recv(peer.get(), buffer.data(), buffer.size(), 0);
    if (count <= 0) return "";
    received.append(buffer.data(), count);
  }
  ::send(peer.get(), kAnswer.data(), kAnswer.size(), MSG_NOSIGNAL);
  return received.substr(0, received.find(kEndOfHead));
}

/// Until `done` is readable. Returns the last visit.
Visit serve(const Sandbox& sandbox, bool speaks_http, const net::Descriptor& done) {
  std::vector<pollfd> watched;
  for (const net::Descriptor& listener : sandbox.listeners()) watched.push_back({listener.get(), POLLIN});
  watched.push_back({done.get(), POLLIN});
  Visit visit;
  while (watched.back().revents == 0) {
    if (::poll(watched.data(), watched.size(), -1) < 0) continue;
    for (std::size_t i = 0; i + 1 < watched.size(); ++i) {
      if (watched[i].revents == 0) continue;
      const net::Descriptor peer(::accept4(watched[i].fd, nullptr, nullptr, SOCK_CLOEXEC));
      visit = {&sandbox.servers()[i], speaks_http ? answer(peer) : ""};
    }
  }
  return visit;
}

/// Notes the second word of the first line as `word`, and each header. Repeated ones are joined.
void note_head(std::string_view head, const std::string& word, const std::string& headers, Facts& facts) {
  const std::vector<std::string_view> lines = haproxy::split(head, "\r\n");
  if (lines.empty()) return;
  if (const auto words = haproxy::split(lines[0], " "); words.size() > 1) facts[word] = words[1];
  for (const std::string_view line : std::span(lines).subspan(1)) {
    std::string& value = facts[headers + config::header_key(std::string(line.substr(0, line.find(':'))))];
    value.append(value.empty() ? "" : ", ").append(haproxy::rest_after(line, ": "));
  }
}

/// Its name among the rendered ones. Several may hold the same certificate, so `expected` comes first.
std::string certificate_name(const std::string& pem, const FileSet& files, const std::string& expected) {
  const std::string fingerprint = certificate_fingerprint(pem);
  std::string found = fingerprint.empty() ? kNone : "one that isn't rendered";
  for (const auto& [path, chunks] : files.files()) {
    if (fingerprint.empty() || found == expected || !path.starts_with(kCertificatesFolder)) continue;
    if (certificate_fingerprint(files.text(path)) == fingerprint)
      found = path.substr(kCertificatesFolder.size());
  }
  return found;
}

Result<> compare(const Facts& expected, const Facts& facts) {
  haproxy::Words differences;
  for (const auto& [name, wanted] : expected) {
    const auto found = facts.find(name);
    // That a header is absent means something only if there was a message to hold it.
    if (name.starts_with("backendHeaders.") && !facts.contains("backendPath")) {
      differences.push_back(fmt::format(" expected {}, but no backend got the request", name));
    } else if (name.starts_with("responseHeaders.") && facts.at("status") == kNone) {
      differences.push_back(fmt::format(" expected {}, but there was no response", name));
    } else if (found == facts.end() ? !wanted.empty() || name == "backendPath" : found->second != wanted) {
      differences.push_back(fmt::format(" expected {} {}, found {}", name, to_json(wanted),
                                        found == facts.end() ? kNone : to_json(found->second)));
    }
  }
  if (differences.empty()) return {};
  std::string detail;
  for (const auto& [name, value] : facts) detail += fmt::format("  {}: {}\n", name, value);
  return fail(Error{haproxy::join(differences, ';').substr(1), {}, detail});
}

}  // namespace

Result<> check_request(const config::Assertion& assertion, Sandbox& sandbox, const FileSet& files) {
  const config::Request& request = assertion.request;
  const net::Descriptor done(::eventfd(0, EFD_CLOEXEC));
  if (!done) return net::fail_system("make", "an event");
  auto connection = sandbox.connect(request);
  if (!connection) return fail(connection.error());
  auto serving = std::async(std::launch::async, [&] { return serve(sandbox, !request.send, done); });
  const Result<Response> response = send_request(request, *connection);
  ::eventfd_write(done.get(), 1);
  const Visit visit = serving.get();
  if (!response) return fail(response.error());

  const auto certificate = assertion.expect.find("certificate");
  Facts facts = {
      {"backend", visit.server != nullptr ? visit.server->backend : kNone},
      {"server", visit.server != nullptr ? visit.server->address : kNone},
      {"status", kNone},
      {"certificate", certificate_name(response->certificate, files,
                                       certificate == assertion.expect.end() ? "" : certificate->second)}};
  note_head(response->head, "status", "responseHeaders.", facts);
  note_head(visit.head, "backendPath", "backendHeaders.", facts);
  return compare(assertion.expect, facts);
}

}  // namespace tactile::validation

#include "haproxy/runtime.hpp"

#include <poll.h>
#include <sys/socket.h>

#include <map>

#include "haproxy/alerts.hpp"
#include "haproxy/layout.hpp"
#include "haproxy/text.hpp"

namespace tactile::haproxy {
namespace {

constexpr std::string_view kPrompt = "\n> ";
constexpr std::chrono::seconds kGreetingTimeout{2};
constexpr std::chrono::seconds kCommandTimeout{20};
constexpr std::chrono::seconds kReloadTimeout{120};

std::string_view trim_reply(std::string_view reply) {
  while (reply.starts_with("+ ")) reply.remove_prefix(2);  // Before 3.2, a prompt for each line of payload.
  while (reply.ends_with('\n')) reply.remove_suffix(1);
  return reply;
}

/// The verb and what it acts on. Values and payloads may be secret.
std::string summary(const Command& command) {
  const auto words = split(command.text, " \n");
  const Words shown(words.begin(), words.begin() + std::min(std::ssize(words), words[1] == "ssl" ? 4L : 3L));
  return join(shown, ' ');
}

/// 0 if none does.
int answering_worker(const std::filesystem::path& directory) {
  const auto runtime = Runtime::connect(directory);
  return runtime ? runtime->pid() : 0;
}

/// Returns once the master's answer begins. One of 3.4 never answers if something else reloads it just then,
/// which shows in a worker other than the one `before`.
Result<> ask_for_reload(const net::UnixSocket& master, const std::filesystem::path& directory, int before) {
  constexpr std::string_view kCommand = "reload\n";
  constexpr int kLookMilliseconds = 1000;
  if (::send(master.descriptor(), kCommand.data(), kCommand.size(), MSG_NOSIGNAL) < 0)
    return net::fail_system("write to", "HAProxy's master");

  const auto deadline = std::chrono::steady_clock::now() + kReloadTimeout;
  bool replaced = false;
  for (pollfd answer{master.descriptor(), POLLIN}; ::poll(&answer, 1, kLookMilliseconds) <= 0;) {
    if (replaced || std::chrono::steady_clock::now() > deadline)
      return fail("HAProxy's master did not answer `reload`");
    const int now = answering_worker(directory);
    replaced = now != 0 && now != before;
  }
  return {};
}

}  // namespace

Result<Runtime> Runtime::connect(const std::filesystem::path& directory) {
  auto socket = net::UnixSocket::connect(directory / kRuntimeSocket);
  if (!socket) return fail(socket.error());
  Runtime runtime(std::move(*socket));
  // Until it has answered `prompt`, HAProxy may close the connection after one line.
  const auto prompted = runtime.socket_.exchange(
      "prompt\n", kGreetingTimeout, [](std::string_view text) { return text.ends_with(kPrompt); });
  if (!prompted) return fail(prompted.error().within("HAProxy's runtime API"));
  const auto replies = runtime.ask({{"set timeout cli 2000000"}, {"show info"}});
  if (!replies) return fail(replies.error());
  const auto version = Version::parse(rest_after(replies->back(), "\nVersion: "));
  if (!version) return fail(version.error());
  runtime.version_ = *version;
  runtime.pid_ = to_number(rest_after(replies->back(), "\nPid: ")).value_or(0);
  return runtime;
}

Result<std::vector<std::string>> Runtime::ask(const Batch& batch) {
  std::vector<std::string> replies;
  if (batch.empty()) return replies;
  std::string request;
  for (const Command& command : batch) request.append(command.text) += '\n';
  std::size_t taken = 0;
  std::size_t searched = 0;
  const auto received = socket_.exchange(request, kCommandTimeout, [&](std::string_view text) {
    for (std::size_t end = 0;
         (end = text.find(kPrompt, std::max(taken, searched))) != std::string_view::npos;) {
      replies.emplace_back(trim_reply(text.substr(taken, end - taken)));
      taken = end + kPrompt.size();
    }
    searched = text.size() - std::min(text.size(), kPrompt.size());
    return replies.size() >= batch.size();
  });
  if (!received) return fail(received.error().within("HAProxy's runtime API"));
  if (replies.size() > batch.size())
    return fail("HAProxy's runtime API gave more replies than were asked for");
  return replies;
}

Result<> Runtime::run(std::vector<Batch> batches) {
  std::map<std::string, std::string> versions;
  for (Batch& batch : batches) {
    for (Command& command : batch) {
      if (const auto version = versions.find(command.prepared_map); version != versions.end()) {
        command.text.replace(command.text.find(Command::kVersion), Command::kVersion.size(), version->second);
      }
    }
    const auto replies = ask(batch);
    if (!replies) return fail(replies.error());
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Command& command = batch[i];
      std::string reply = (*replies)[i];
      if (!succeeded(command, reply)) {
        std::ranges::replace(reply, '\n', ' ');
        return fail("HAProxy refused `{}`: {:.300}", summary(command), reply);
      }
      if (!command.prepared_map.empty()) {
        versions.try_emplace(command.prepared_map, fmt::format("@{}", rest_after(reply, command.success)));
      }
    }
  }
  return {};
}

bool succeeded(const Command& command, std::string_view reply) {
  if (command.success.empty()) return reply.empty();
  return command.success == Command::kAnyReply || contains(reply, command.success);
}

Result<Workers> list_workers(const std::filesystem::path& directory, std::chrono::milliseconds timeout) {
  auto socket = net::UnixSocket::connect(directory / kMasterSocket);
  if (!socket) return fail(socket.error());
  const auto table =
      socket->exchange("show proc\n", timeout, [](std::string_view text) { return text.ends_with("\n\n"); });
  if (!table) return fail(table.error().within("HAProxy's master"));
  // The headings mislead: after a refused reload, 3.4 lists the worker that serves among the old ones.
  std::multimap<int, int, std::greater<>> by_age;
  for (const std::string_view line : split(*table, "\n")) {
    const auto columns = split(line, " ");
    if (columns.size() < 3 || columns[1] != "worker") continue;
    by_age.emplace(to_number(columns[2]).value_or(0), to_number(columns[0]).value_or(0));
  }
  if (by_age.empty()) return fail("HAProxy's master has no worker");
  Workers workers;
  for (const auto& [reloads, pid] : by_age) workers.old.push_back(pid);
  workers.current = workers.old.back();
  workers.old.pop_back();
  return workers;
}

Result<std::vector<std::string>> reload(const std::filesystem::path& directory) {
  const int before = answering_worker(directory);
  auto socket = net::UnixSocket::connect(directory / kMasterSocket);
  if (!socket) return fail(socket.error());
  if (const auto asked = ask_for_reload(*socket, directory, before); !asked) return fail(asked.error());
  const auto reply = socket->exchange("", kCommandTimeout);
  if (!reply) return fail(reply.error().within("HAProxy's master"));
  if (reply->starts_with("Success=1")) return Words();
  if (!reply->starts_with("Success=0")) return fail("HAProxy's master did not say how the reload went");
  const Words alerts = alerts_in(*reply);
  return alerts.empty() ? Words{"it gave no reason"} : alerts;
}

}  // namespace tactile::haproxy

#include "net/unix_socket.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>

namespace tactile::net {

using Clock = std::chrono::steady_clock;

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

int poll_timeout(Clock::time_point deadline) {
  const auto now = Clock::now();
  if (deadline <= now) return 0;
  return static_cast<int>(
      std::min<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(deadline - now).count(), INT_MAX));
}

int Descriptor::wait(int events, Clock::time_point deadline) const {
  pollfd watched{.fd = number_, .events = static_cast<short>(events)};
  while (::poll(&watched, 1, poll_timeout(deadline)) < 0 && errno == EINTR) {
  }
  return watched.revents;
}

std::unexpected<Error> fail_system(std::string_view action, std::string_view subject) {
  const std::string cause = std::generic_category().message(errno);
  return fail("cannot {} {}: {}", action, subject, cause);
}

Result<UnixSocket> UnixSocket::connect(const std::filesystem::path& path) {
  sockaddr_un address{.sun_family = AF_UNIX};
  std::string name = path.string();
  Descriptor file;
  if (name.size() >= sizeof(address.sun_path)) {
    file = Descriptor(::open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!file) return fail_system("connect to", path.native());
    name = fmt::format("/proc/self/fd/{}", file.get());
  }
  std::ranges::copy(name, address.sun_path);
  Descriptor socket(::socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!socket || ::connect(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof(address)) != 0) {
    return fail_system("connect to", path.native());
  }
  return UnixSocket(std::move(socket));
}

Result<std::string> UnixSocket::exchange(std::string_view request, std::chrono::milliseconds timeout,
                                         const std::function<bool(std::string_view)>& complete) {
  const auto deadline = Clock::now() + timeout;
  std::string received;
  std::array<char, 16384> buffer;
  while (true) {
    if (!request.empty()) {
      const ssize_t sent = ::send(socket_.get(), request.data(), request.size(), MSG_NOSIGNAL);
      if (sent < 0 && errno != EAGAIN) return fail_system("write to", "the socket");
      request.remove_prefix(std::max<ssize_t>(sent, 0));
    }
    if (socket_.wait(request.empty() ? POLLIN : POLLIN | POLLOUT, deadline) == 0) {
      return fail("no answer within {} ms", timeout.count());
    }
    const ssize_t count = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (count < 0 && errno == EAGAIN) continue;
    if (count < 0) return fail_system("read from", "the socket");
    if (count == 0 && complete) return fail("the connection was closed");
    received.append(buffer.data(), count);
    if (count == 0 || (complete && complete(received))) return received;
  }
}

}  // namespace tactile::net

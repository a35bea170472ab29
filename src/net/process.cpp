#include "net/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>

namespace tactile::net {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t kMaxOutput = 1 << 20;

}  // namespace

Result<Process> Process::start(const Program& program, const Descriptor& output) {
  std::vector<std::string> arguments = program.arguments;
  if (arguments[0].find('/') != std::string::npos) arguments[0] = std::filesystem::absolute(arguments[0]);
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output) {
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output.get(), STDERR_FILENO);
  }
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (!program.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, program.directory.c_str());

  // Blocked and ignored signals would survive the exec.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = posix_spawnp(&pid, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error == 0) return find(pid);
  errno = error;
  return fail_system("run", program.arguments[0]);
}

Result<Process> Process::find(int pid) {
  Descriptor handle(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0)));
  if (!handle) return fail_system("find", "the process");
  return Process(pid, std::move(handle));
}

void Process::signal(int number) const {
  ::syscall(SYS_pidfd_send_signal, handle_.get(), number, nullptr, 0);
}

std::optional<int> Process::wait(std::chrono::milliseconds timeout) {
  if (handle_.wait(POLLIN, Clock::now() + timeout) == 0) return std::nullopt;
  siginfo_t info{};
  if (::waitid(P_PIDFD, handle_.get(), &info, WEXITED) != 0) return 0;
  return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

Result<Finished> run(const Program& program, std::chrono::milliseconds timeout) {
  const auto deadline = Clock::now() + timeout;
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) return fail_system("make", "a pipe");
  const Descriptor output(ends[0]);
  auto process = Process::start(program, Descriptor(ends[1]));
  if (!process) return fail(process.error());

  Finished finished;
  std::array<char, 16384> buffer;
  while (Clock::now() < deadline && output.wait(POLLIN, deadline) != 0) {
    const ssize_t count = ::read(output.get(), buffer.data(), buffer.size());
    if (count <= 0) break;
    if (finished.output.size() < kMaxOutput) finished.output.append(buffer.data(), count);
  }
  if (const auto status = process->wait(std::chrono::milliseconds(poll_timeout(deadline)))) {
    finished.status = *status;
    return finished;
  }
  // It leads a group with what it has started.
  ::kill(-process->pid(), SIGKILL);
  process->wait(std::chrono::seconds(5));
  return fail("{} did not finish within {} ms", program.arguments[0], timeout.count());
}

}  // namespace tactile::net

#include "net/respawn.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "core/log.hpp"
#include "net/unix_socket.hpp"

namespace tactile::net {
namespace {

constexpr std::chrono::seconds kLeastTimeBetweenStarts{1};
constexpr int kSignalled = 128;

struct Ending {
  /// The exit code, or kSignalled plus the signal.
  int status = 0;
  bool asked_for = false;
};

Ending wait_for(pid_t child, const sigset_t& signals) {
  for (bool asked = false;;) {
    if (const int signal = ::sigwaitinfo(&signals, nullptr); signal == SIGTERM || signal == SIGINT) {
      asked = true;
      ::kill(child, signal);
    }
    int status = 0;
    for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
      if (ended == child)
        return {WIFEXITED(status) ? WEXITSTATUS(status) : kSignalled + WTERMSIG(status), asked};
    }
  }
}

}  // namespace

int run_with_respawn(const std::function<int()>& work) {
  sigset_t signals;
  sigset_t before;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGCHLD}) sigaddset(&signals, signal);
  ::sigprocmask(SIG_BLOCK, &signals, &before);
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);

  for (bool first = true;; first = false) {
    const auto started = std::chrono::steady_clock::now();
    const pid_t child = ::fork();
    if (child == 0) {
      ::prctl(PR_SET_PDEATHSIG, SIGTERM);
      ::sigprocmask(SIG_SETMASK, &before, nullptr);
      std::exit(work());
    }
    if (child < 0) log::error(fail_system("start", "a process").error().message);
    const Ending ending = child < 0 ? Ending{EXIT_FAILURE} : wait_for(child, signals);
    // A first start that fails has left nothing to keep alive, and its status should show.
    if (ending.asked_for || (first && ending.status == EXIT_FAILURE)) return ending.status;
    log::error("the process ended; starting it again", {{"status", ending.status}});
    std::this_thread::sleep_until(started + kLeastTimeBetweenStarts);
  }
}

}  // namespace tactile::net

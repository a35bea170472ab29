#include "agent/supervisor.hpp"

#include <csignal>

#include "core/disk.hpp"
#include "haproxy/alerts.hpp"
#include "haproxy/layout.hpp"
#include "haproxy/text.hpp"

namespace tactile::agent {
namespace {

constexpr std::string_view kPidPath = "state/agent.haproxy.pid";

std::string master_socket_argument() { return fmt::format("unix@{},mode,600", haproxy::kMasterSocket); }

}  // namespace

Supervisor::Supervisor(std::string binary, std::filesystem::path directory)
    : binary_(std::move(binary)), directory_(std::move(directory)) {
  const auto pid = haproxy::to_number(read_file(directory_ / kPidPath).value_or(""));
  if (!pid) return;
  auto process = net::Process::find(*pid);
  // The id may have gone to another process since.
  const std::filesystem::path about = fmt::format("/proc/{}", *pid);
  std::error_code error;
  if (process && std::filesystem::equivalent(about / "cwd", directory_, error) &&
      haproxy::contains(read_file(about / "cmdline").value_or(""), haproxy::kMasterSocket)) {
    master_ = std::move(*process);
  }
}

bool Supervisor::is_running(std::chrono::milliseconds patience) {
  if (master_ && master_->wait(patience)) master_.reset();
  return master_.has_value();
}

Result<> Supervisor::start() {
  net::Program program{haproxy::config_arguments(), directory_};
  // -db overrides a `daemon` in the configuration.
  program.arguments.insert(program.arguments.begin(), {binary_, "-W", "-db", "-S", master_socket_argument()});
  auto process = net::Process::start(program);
  if (!process) return fail(process.error());
  master_ = std::move(*process);
  return write_file(directory_ / kPidPath, std::to_string(master_->pid()));
}

std::vector<std::string> Supervisor::repeat_failed_start(std::chrono::steady_clock::duration timeout) const {
  net::Program program{haproxy::config_arguments(), directory_};
  program.arguments.insert(program.arguments.begin(), {binary_, "-db", "-V"});
  const auto finished = net::run(program, std::chrono::ceil<std::chrono::milliseconds>(timeout));
  return finished ? haproxy::alerts_in(finished->output) : std::vector<std::string>();
}

void Supervisor::stop(std::chrono::milliseconds timeout) {
  if (!master_) return;
  for (const int signal : {SIGUSR1, SIGTERM, SIGKILL}) {
    master_->signal(signal);
    if (!is_running(signal == SIGUSR1 ? timeout : std::chrono::seconds(2))) return;
  }
}

void Supervisor::end_worker(int pid) {
  if (const auto worker = net::Process::find(pid)) worker->signal(SIGTERM);
}

}  // namespace tactile::agent

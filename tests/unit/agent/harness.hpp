#pragma once

#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <filesystem>
#include <functional>
#include <mutex>
#include <thread>

#include "agent/agent.hpp"
#include "haproxy/runtime.hpp"
#include "haproxy/support.hpp"

namespace tactile::agent {

using namespace std::chrono_literals;
using Outcome = Ack::Outcome;
using haproxy::operator+;  // NOLINT(misc-unused-using-decls)

inline void PrintTo(const Ack& ack, std::ostream* out) {
  *out << "outcome " << static_cast<int>(ack.outcome) << ", " << ack.commands << " commands: " << ack.reason;
}

inline auto Is(Outcome outcome, const std::string& reason = "") {
  return ::testing::AllOf(::testing::Field(&Ack::outcome, outcome),
                          ::testing::Field(&Ack::reason, ::testing::HasSubstr(reason)));
}

inline bool eventually(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + 20s;
  for (; std::chrono::steady_clock::now() < deadline; std::this_thread::sleep_for(2ms)) {
    if (condition()) return true;
  }
  return false;
}

/// An agent with a real HAProxy, in a directory whose path is too long for a socket address.
class Harness {
 public:
  explicit Harness(const std::string& series) {
    std::string scratch = std::filesystem::temp_directory_path() / "tactile-agent-XXXXXX";
    root_ = ::mkdtemp(scratch.data());
    options = {.directory = root_ / std::string(120, 'd'),
               .haproxy = haproxy::binary_of(series),
               .grace_period = 50ms,
               .stop_timeout = 200ms,
               .reload_interval = 0ms};
  }
  ~Harness() {
    agent.reset();
    std::filesystem::remove_all(root_);
  }

  void start() {
    agent = Agent::start(options, [this](const Ack& ack, Sender /*sender*/) {
              std::unique_lock lock(mutex_);
              acks_.push_back(decode_ack(encode(ack)).value());
              arrived_.notify_all();
              lock.unlock();
              if (ack.outcome != Outcome::refused) return;
              const std::lock_guard held(hold_);
            }).value();
  }

  Ack next_ack() {
    std::unique_lock lock(mutex_);
    if (!arrived_.wait_for(lock, 60s, [&] { return !acks_.empty(); })) throw std::runtime_error("no ack");
    Ack ack = acks_.front();
    acks_.pop_front();
    haproxy_version = std::exchange(ack.haproxy_version, {});
    return ack;
  }

  /// The agent's thread stands still, in its answer to an update that it can't read, until the result goes.
  [[nodiscard]] std::unique_lock<std::mutex> hold() {
    std::unique_lock held(hold_);
    agent->submit("unreadable");
    next_ack();
    return held;
  }

  Ack send(const Update& update) {
    agent->submit(encode(update));
    return next_ack();
  }
  Ack snapshot(const FileDelta& files) {
    if (!agent) start();
    return send({1, ++sequence, true, files});
  }
  Ack delta(const FileDelta& files) { return send({1, ++sequence, false, files}); }

  [[nodiscard]] std::string ask(const std::string& command) const {
    return haproxy::Runtime::connect(options.directory).value().ask({{command}}).value().at(0);
  }
  [[nodiscard]] haproxy::Workers workers() const {
    return haproxy::list_workers(options.directory, 5s).value();
  }
  [[nodiscard]] std::filesystem::path path(const std::string& name) const { return options.directory / name; }

  Options options;
  std::unique_ptr<Agent> agent;
  std::uint64_t sequence = 0;
  /// That of the last Ack, which is returned without it.
  std::string haproxy_version;

 private:
  std::filesystem::path root_;
  std::mutex mutex_;
  std::mutex hold_;
  std::condition_variable arrived_;
  std::deque<Ack> acks_;
};

}  // namespace tactile::agent

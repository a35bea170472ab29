#pragma once

#include <chrono>
#include <functional>
#include <initializer_list>
#include <memory>
#include <string>
#include <thread>

namespace boost::asio {
class io_context;
}

namespace tactile::net {

using Clock = std::chrono::steady_clock;
using Task = std::function<void()>;

/// Runs tasks one at a time on the thread that calls `run`. Whatever is made with a loop belongs to
/// that thread while the loop runs, and must be destroyed before the loop.
class EventLoop {
 public:
  EventLoop();
  ~EventLoop();

  /// Returns after `stop`, and may be called again.
  void run();
  /// From any thread. Tasks that have not begun stay queued.
  void stop();
  /// From any thread. Tasks run in the order posted.
  void post(Task task);
  /// From any thread. Use a Timer for a task that may have to be called off.
  void post_after(Clock::duration delay, Task task);
  /// Catches `signals` for the life of the loop, and reports the first that arrives.
  void on_signal(std::initializer_list<int> signals, std::function<void(int)> handler);

  /// For the files of this module that do I/O through Asio.
  boost::asio::io_context& context();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// A loop that runs on a thread of its own.
class LoopThread {
 public:
  /// With `later`, things can be made with the loop before it runs.
  enum class Start : bool { now, later };

  /// `name`, of at most 15 bytes, shows in debuggers and profiles.
  explicit LoopThread(std::string name, Start when = Start::now);
  ~LoopThread() { stop(); }

  EventLoop& loop() { return loop_; }
  void start();
  /// Waits for the running task, and runs no more.
  void stop();

 private:
  std::string name_;
  EventLoop loop_;
  std::thread thread_;
};

/// At most one pending task. Once cancelled or destroyed, it never runs it. The task may destroy it.
class Timer {
 public:
  explicit Timer(EventLoop& loop);
  Timer(Timer&&) = default;

  /// Replaces the pending task.
  void start(Clock::duration delay, Task task);
  void cancel();

 private:
  struct State;
  std::shared_ptr<State> state_;
};

/// Reports, for as long as it holds, that a descriptor is ready. Destroy it before closing the
/// descriptor; the handler may do so.
class DescriptorWatch {
 public:
  enum class Ready : std::uint8_t { to_read, to_write };

  DescriptorWatch(EventLoop& loop, int descriptor, std::function<void(Ready)> handler);
  DescriptorWatch(const DescriptorWatch&) = delete;
  ~DescriptorWatch();

  void want(bool read, bool write);

 private:
  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace tactile::net

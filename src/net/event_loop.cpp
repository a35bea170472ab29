#include "net/event_loop.hpp"

#include <pthread.h>

#include <array>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/signal_set.hpp>
#include <boost/asio/steady_timer.hpp>
#include <optional>
#include <utility>

namespace tactile::net {

namespace asio = boost::asio;
using boost::system::error_code;

struct EventLoop::State {
  /// With a concurrency hint of 1, what the loop posts to itself could be overtaken by other threads' later
  /// posts.
  asio::io_context context;
  asio::executor_work_guard<asio::io_context::executor_type> keep_running{context.get_executor()};
  std::optional<asio::signal_set> signals;
};

EventLoop::EventLoop() : state_(std::make_unique<State>()) {}
EventLoop::~EventLoop() = default;

void EventLoop::run() {
  state_->context.run();
  state_->context.restart();
}

void EventLoop::stop() { state_->context.stop(); }

void EventLoop::post(Task task) { asio::post(state_->context, std::move(task)); }

void EventLoop::post_after(Clock::duration delay, Task task) {
  auto timer = std::make_shared<asio::steady_timer>(state_->context, delay);
  timer->async_wait([timer, task = std::move(task)](error_code) { task(); });
}

void EventLoop::on_signal(std::initializer_list<int> signals, std::function<void(int)> handler) {
  auto& set = state_->signals.emplace(state_->context);
  for (const int signal : signals) set.add(signal);
  set.async_wait([handler = std::move(handler)](error_code error, int signal) {
    if (!error) handler(signal);
  });
}

asio::io_context& EventLoop::context() { return state_->context; }

LoopThread::LoopThread(std::string name, Start when) : name_(std::move(name)) {
  if (when == Start::now) start();
}

void LoopThread::start() {
  thread_ = std::thread([this] { loop_.run(); });
  pthread_setname_np(thread_.native_handle(), name_.c_str());
}

void LoopThread::stop() {
  if (!thread_.joinable()) return;
  loop_.stop();
  thread_.join();
}

struct Timer::State {
  explicit State(asio::io_context& context) : timer(context) {}
  asio::steady_timer timer;
  Task task;
  /// Asio can't recall a wait that has already expired, so each wait checks that it is the latest.
  std::uint64_t generation = 0;
};

Timer::Timer(EventLoop& loop) : state_(std::make_shared<State>(loop.context())) {}

void Timer::start(Clock::duration delay, Task task) {
  state_->task = std::move(task);
  state_->timer.expires_after(delay);
  state_->timer.async_wait([weak = std::weak_ptr(state_), generation = ++state_->generation](error_code) {
    const auto state = weak.lock();
    if (state && state->generation == generation) std::exchange(state->task, nullptr)();
  });
}

void Timer::cancel() {
  ++state_->generation;
  state_->task = nullptr;
  state_->timer.cancel();
}

struct DescriptorWatch::State : std::enable_shared_from_this<State> {
  struct Direction {
    bool wanted = false;
    bool waiting = false;
  };

  State(asio::io_context& context, int number, std::function<void(Ready)> on_ready)
      : descriptor(context, number), handler(std::move(on_ready)) {}

  Direction& direction(Ready ready) { return directions[static_cast<std::size_t>(ready)]; }

  void wait(Ready ready) {
    if (!direction(ready).wanted || std::exchange(direction(ready).waiting, true)) return;
    using Descriptor = asio::posix::stream_descriptor;
    descriptor.async_wait(ready == Ready::to_read ? Descriptor::wait_read : Descriptor::wait_write,
                          [self = shared_from_this(), ready](error_code) {
                            self->direction(ready).waiting = false;
                            if (self->direction(ready).wanted) self->handler(ready);
                            self->wait(ready);
                          });
  }

  asio::posix::stream_descriptor descriptor;
  std::function<void(Ready)> handler;
  std::array<Direction, 2> directions;
};

DescriptorWatch::DescriptorWatch(EventLoop& loop, int descriptor, std::function<void(Ready)> handler)
    : state_(std::make_shared<State>(loop.context(), descriptor, std::move(handler))) {}

DescriptorWatch::~DescriptorWatch() {
  want(false, false);
  state_->descriptor.release();
}

void DescriptorWatch::want(bool read, bool write) {
  state_->direction(Ready::to_read).wanted = read;
  state_->direction(Ready::to_write).wanted = write;
  state_->wait(Ready::to_read);
  state_->wait(Ready::to_write);
}

}  // namespace tactile::net

#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "core/result.hpp"

namespace tactile::net {

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const { return number_; }
  /// Gives up the ownership.
  int release() { return std::exchange(number_, -1); }
  explicit operator bool() const { return number_ >= 0; }
  /// Waits for any of the poll(2) `events`. Returns those that came: none at the deadline.
  [[nodiscard]] int wait(int events, std::chrono::steady_clock::time_point deadline) const;

 private:
  int number_;
};

/// The milliseconds left until `deadline`, as poll(2) takes them.
int poll_timeout(std::chrono::steady_clock::time_point deadline);

/// The failure of the system call just made: "cannot <action> <subject>: <errno's text>".
std::unexpected<Error> fail_system(std::string_view action, std::string_view subject);

/// A blocking client of a Unix stream socket.
class UnixSocket {
 public:
  /// The path may be longer than a socket address can hold.
  static Result<UnixSocket> connect(const std::filesystem::path& path);

  /// Sends `request` and reads at the same time, so that neither side's buffer can stall the other.
  /// Returns what came once `complete` says so, or without `complete`, once the peer closes.
  Result<std::string> exchange(std::string_view request, std::chrono::milliseconds timeout,
                               const std::function<bool(std::string_view)>& complete = {});

  [[nodiscard]] int descriptor() const { return socket_.get(); }

 private:
  explicit UnixSocket(Descriptor socket) : socket_(std::move(socket)) {}
  Descriptor socket_;
};

}  // namespace tactile::net

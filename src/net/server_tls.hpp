#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "core/result.hpp"
#include "net/event_loop.hpp"

struct ssl_ctx_st;

namespace tactile::net {

/// A server's certificate from the files tls.crt and tls.key of a folder, which may be replaced at any time.
class ServerTls {
 public:
  static Result<std::shared_ptr<ServerTls>> open(std::filesystem::path folder);

  /// For a new connection, with a reference that the caller owns. Bad files are logged, and the last good
  /// ones stay.
  ssl_ctx_st* take_context();

 private:
  explicit ServerTls(std::filesystem::path folder) : folder_(std::move(folder)) {}
  Result<> load();

  std::filesystem::path folder_;
  /// Both files, as last read.
  std::string text_;
  Clock::time_point read_at_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace tactile::net

#pragma once

#include <filesystem>
#include <memory>

#include "net/event_loop.hpp"
#include "net/tls_files.hpp"

namespace tactile::net {

/// A server's certificate, which may be replaced at any time.
class ServerTls {
 public:
  /// Follows the files tls.crt and tls.key of a folder.
  static Result<std::shared_ptr<ServerTls>> open(std::filesystem::path folder);
  /// Serves nothing until `use` has succeeded.
  ServerTls() = default;

  /// On a failure, the last good files stay.
  Result<> use(const TlsFiles& files);
  /// For a new connection, with a reference that the caller owns. Bad files in the folder are logged.
  ssl_ctx_st* take_context();

 private:
  Result<> read_folder();

  std::filesystem::path folder_;
  TlsFiles last_read_;
  Clock::time_point read_at_;
  std::shared_ptr<ssl_ctx_st> context_;
};

}  // namespace tactile::net

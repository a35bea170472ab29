#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "config/tests.hpp"
#include "net/process.hpp"
#include "validation/request/confinement.hpp"

namespace tactile::validation {

/// A real HAProxy on a confined configuration, in a private folder. Both go when this does.
class Sandbox {
 public:
  static Result<std::unique_ptr<Sandbox>> start(const std::string& binary, const FileSet& files);
  Sandbox(const Sandbox&) = delete;
  ~Sandbox();

  /// A connection that HAProxy takes to be from the request's client, to its port. One at a time.
  Result<net::UnixSocket> connect(const config::Request& request);

  [[nodiscard]] const std::vector<Confined::Server>& servers() const { return confined_.servers; }
  /// For each of `servers`.
  [[nodiscard]] const std::vector<net::Descriptor>& listeners() const { return listeners_; }

 private:
  explicit Sandbox(Confined confined) : confined_(std::move(confined)) {}
  Result<> prepare(const FileSet& files);
  Result<> launch(const std::string& binary);
  [[nodiscard]] Result<std::string> command(const std::string& line) const;

  Confined confined_;
  std::filesystem::path folder_;
  std::vector<net::Descriptor> listeners_;
  std::optional<net::Process> haproxy_;
};

}  // namespace tactile::validation

#pragma once

#include <set>
#include <string>

#include "haproxy/model.hpp"
#include "haproxy/version.hpp"

namespace tactile::haproxy {

/// The text that the agents have been sent. While a change is held back, it can follow the staged
/// text's servers alone, wherever their lines are.
class Shipped {
 public:
  Shipped(const FileSet& files, Version version);

  /// Takes `delta`, which starts from the text as of the previous `advance`, and makes it the delta
  /// to send. Returns why that will reload HAProxy; empty if it won't, or if `runtime` says so already.
  std::string advance(FileDelta& delta, bool runtime);
  /// Copies the lines of `servers` from `staged`, for each backend that runs as staged and can take them
  /// at run time with no check. Returns the delta to send.
  FileDelta follow_servers(const Model& staged, const std::set<ServerId>& servers);

  [[nodiscard]] const FileSet& files() const { return model_.files(); }

 private:
  FileDelta follow_backend(const Model& staged, const std::string& backend,
                           std::span<const std::string> names);

  Version version_;
  Model model_{Model::KeyPairs::trust};
  /// Takes back what `follow_servers` did since the last `advance`.
  FileDelta restore_;
};

}  // namespace tactile::haproxy

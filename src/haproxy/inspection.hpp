#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "haproxy/command.hpp"
#include "haproxy/model.hpp"
#include "haproxy/running.hpp"

namespace tactile::haproxy {

/// One pass over what the runtime API can change, to find where a worker differs from its text: servers,
/// maps, pattern files, crt-lists and certificates. Pure. The text may change between steps, not within one.
///
/// It leaves out what the configuration tells HAProxy to change, as with `set-map` or `agent-check`.
class Inspection {
 public:
  /// The next step's questions; none once the pass is over.
  Batch next(const Model& model);
  /// The first difference that their replies show; empty if there is none. It quotes no key or value.
  [[nodiscard]] std::string compare(const Model& model, const Running& running,
                                    std::span<const std::string> replies) const;

 private:
  enum class Part : std::uint8_t { backends, lists, certificates, done };

  Batch ask_about_backends(const Model& model);
  Batch ask_about_a_list(const Model& model);
  Batch ask_about_certificates(const Model& model);
  /// Empties `asked_`. Returns "" at the start of a part.
  std::string take_last();

  Part part_ = Part::backends;
  /// What the last step asked about, in order. The next goes on after it.
  std::vector<std::string> asked_;
};

}  // namespace tactile::haproxy

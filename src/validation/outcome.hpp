#pragma once

#include <map>
#include <optional>
#include <string>

#include "config/config.hpp"
#include "config/tests.hpp"
#include "core/file_delta.hpp"
#include "haproxy/version.hpp"
#include "render/effects.hpp"

namespace tactile::validation {

struct Haproxy {
  /// Or why there is none.
  Result<std::string> binary;
  /// What the templates see.
  haproxy::Version version;
};

/// What a configuration makes of a test's inputs.
struct Outcome {
  /// Stands in `failures` for the render as a whole.
  static constexpr const char* kRender = "";

  /// None if the render failed.
  std::optional<FileSet> files;
  /// Of each watched or applied object, by the name that a Target gives it.
  std::map<std::string, render::Effects> watched;
  std::map<std::string, Value> applied;
  /// By the subject of a `fails`: the render's error, or the objects set aside.
  std::map<std::string, Error, std::less<>> failures;
};

/// Renders as a cold start does. With `check`, `haproxy -c` has its say too, and may set objects aside.
/// Errors are the test's own, such as a bad fixture or no HAProxy, and no `fails` can expect them.
Result<Outcome, Errors> find_outcome(config::Config config, const config::TestInputs& inputs,
                                     const Haproxy& haproxy, bool check);

}  // namespace tactile::validation

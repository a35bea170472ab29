#pragma once

#include <string>
#include <string_view>

#include "config/config.hpp"
#include "config/library.hpp"

namespace tactile::config {

/// A configuration as it was written.
struct Source {
  /// A path, "configmap/NS/NAME" or "haproxytemplateconfig/NS/NAME". Empty for the built-in default.
  std::string name;
  /// A spec, or an HAProxyTemplateConfig or ConfigMap manifest that holds one. Empty for the defaults.
  std::string text;
  /// `text` is the JSON of an API object's spec, whose lines nobody wrote.
  bool is_object = false;

  bool operator==(const Source&) const = default;
};

struct Parsed {
  /// As far as it could be read, so that the validators can find the other errors too.
  Config config;
  Errors errors;
};

Parsed parse(const Source& source, const LibraryFiles& libraries = bundled_libraries());

/// Parses a file's text and runs the checks of checks.hpp. Reports every error, with its position.
Result<Config, Errors> load(std::string_view yaml, const std::string& file,
                            const LibraryFiles& libraries = bundled_libraries());

}  // namespace tactile::config

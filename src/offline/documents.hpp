#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/yaml.hpp"

namespace tactile::offline {

struct NamedText {
  /// For errors and places.
  std::string name;
  std::string text;
};

using Documents = std::vector<YamlDocument>;

/// What `parse_yaml` gives for each text, but sooner: JSON has a reader of its own, and the work is shared
/// among the cores. As with kubectl, JSON objects may follow one another with nothing between them.
std::vector<Result<Documents>> parse_documents(std::span<const NamedText> texts);

}  // namespace tactile::offline

#pragma once

#include <map>
#include <string>
#include <vector>

#include "render/effects.hpp"

namespace tactile::render {

/// Where a line of output came from.
struct Provenance {
  std::string path;
  /// From 1.
  int number = 0;
  std::string text;
  Position template_line;
  /// That line of the template.
  std::string template_text;
  /// The sources of the outside text on the line, then the objects that the loops around it visit or look
  /// up, innermost first, and those behind any table rows among these.
  std::vector<ObjectRef> objects;
};

/// All that one object had a part in.
struct Footprint {
  /// Without their `objects`.
  std::vector<Provenance> lines;
  /// The manifests that it led to.
  std::map<ObjectRef, Value> applied;
  /// How many rows, by table.
  std::map<std::string, int> rows;
  /// The files and tables whose templates loop over it or look it up.
  std::vector<std::string> readers;
};

}  // namespace tactile::render

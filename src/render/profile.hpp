#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "core/result.hpp"

namespace tactile::render {

/// Where the renders so far have spent their time, and what a change will cost.
struct Profile {
  struct Template {
    /// "haproxy.cfg", "maps/NAME", "tables.NAME" and so on.
    std::string name;
    /// With its snippets, and without the tables that it reads.
    std::chrono::nanoseconds time{0};
    /// Of the template, and of the iterations of its tracked loops.
    std::uint64_t runs = 0;
  };
  /// A loop or a filter that goes through all of a tracked sequence whenever one item changes.
  struct WholeRun {
    Position where;
    std::string reason;
    /// The most items that it has met.
    std::size_t items = 0;
  };

  std::vector<Template> templates;
  std::vector<WholeRun> whole_runs;
};

}  // namespace tactile::render

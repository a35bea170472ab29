#pragma once

#include <set>

#include "render/explanation.hpp"
#include "render/graph.hpp"

namespace tactile::render {

// The graph must be settled, with no problem and no pending read. These run each fragment at most once.

/// Traces the lines of one file that have these numbers.
std::vector<Provenance> explain_lines(Graph& graph, const Ledger& ledger, const Inputs& inputs,
                                      const std::string& path, const std::set<int>& numbers);
Footprint explain_object(Graph& graph, Origin object);

}  // namespace tactile::render

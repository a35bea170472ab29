#pragma once

#include "render/graph.hpp"

namespace tactile::render {

/// Where a line of output came from, as a problem with no message yet. The graph must be settled.
/// Nothing is stored per line: the fragments that wrote it run again.
Problem trace(Graph& graph, const Ledger& ledger, const OutputLine& line);

/// The line as it now stands, or empty if it is gone.
std::string line_text(Graph& graph, const Ledger& ledger, const OutputLine& line);

}  // namespace tactile::render

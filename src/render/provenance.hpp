#pragma once

#include "render/graph.hpp"

namespace tactile::render {

/// Null if no template of the configuration has that path.
Root* find_file(Graph& graph, const std::string& path);
/// What wrote a run's output at `offset`.
jinja::Place place_of(const jinja::Machine& machine, std::size_t offset);

/// Where a line of output came from, as a problem with no message yet. The graph must be settled.
/// Nothing is stored per line: the fragments that wrote it run again.
Problem trace(Graph& graph, const Ledger& ledger, const OutputLine& line);

/// The line as it now stands, or empty if it is gone.
std::string line_text(Graph& graph, const Ledger& ledger, const OutputLine& line);

}  // namespace tactile::render

#pragma once

#include "render/graph.hpp"
#include "render/renderer.hpp"

namespace tactile::render {

/// Defines what templates can name: `resources`, `tables`, `emit`, `file` and the rest.
/// The graph must have all its roots.
void define_globals(jinja::Program& program, Graph& graph, Inputs& inputs, const Environment& environment);

}  // namespace tactile::render

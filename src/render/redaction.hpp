#pragma once

#include <string>

#include "render/fragment.hpp"
#include "render/inputs/inputs.hpp"

namespace tactile::render {

/// The problem's error without what it quotes of the Secrets among its suspects. Errors go to logs and
/// Events.
Error redacted(const Problem& problem, const Inputs& inputs);

}  // namespace tactile::render

#pragma once

#include <string>

#include "render/fragment.hpp"
#include "render/inputs/inputs.hpp"

namespace tactile::render {

// Errors and warnings go to logs and Events.

/// A string, with a mask for each part that came from a Secret's data.
std::string without_secrets(const Value& text, const Inputs& inputs);
/// The problem's error without what it quotes of the Secrets that had a part in it.
Error redacted(const Problem& problem, const Inputs& inputs);
/// Whether `text` quotes a Secret that a running fragment, which has made these reads so far, may have seen.
bool holds_a_secret(const Value& text, const Fragment& running, const Tracker::Reads& reads,
                    const Inputs& inputs);

}  // namespace tactile::render

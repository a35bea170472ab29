#pragma once

#include "jinja/syntax/tree.hpp"

namespace tactile::jinja {

/// Works out what a loop or a macro reads from around it, and whether a loop's iterations are
/// independent. The includes of every template must be resolved first.
void analyse(Statement& statement);

bool may_read_loop(const Statement& macro);

}  // namespace tactile::jinja

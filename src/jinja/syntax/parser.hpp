#pragma once

#include "jinja/syntax/vocabulary.hpp"

namespace tactile::jinja {

/// The statements of a template, not yet linked. Throws SyntaxError.
Body parse(const Template& source, Vocabulary& vocabulary);

}  // namespace tactile::jinja

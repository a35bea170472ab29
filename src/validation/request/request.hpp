#pragma once

#include "config/tests.hpp"
#include "validation/request/sandbox.hpp"

namespace tactile::validation {

/// Sends the assertion's request, stands in for every server meanwhile, and compares what happened.
/// The sandbox runs `files`.
Result<> check_request(const config::Assertion& assertion, Sandbox& sandbox, const FileSet& files);

}  // namespace tactile::validation

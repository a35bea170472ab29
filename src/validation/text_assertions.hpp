#pragma once

#include "config/tests.hpp"
#include "validation/outcome.hpp"

namespace tactile::validation {

/// `contains`, `not_contains`, `equals` or `match_count`, on an outcome that has files. The error's detail
/// holds the text that bears on it, unless that is secret.
Result<> check_text(const config::Assertion& assertion, const Outcome& outcome);

/// A `fails`.
Result<> check_failure(const config::Assertion& assertion, const Outcome& outcome);

/// Such as "ingresses/shop/web is set aside", for a key of `Outcome::failures`.
std::string describe_failure(const std::string& subject, bool happened = true);

}  // namespace tactile::validation

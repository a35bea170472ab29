#pragma once

#include <vector>

#include "config/config.hpp"
#include "config/tests.hpp"
#include "offline/cluster.hpp"

namespace tactile::validation {

/// `own` laid over `shared`. An object or a URL of `own` replaces the one of the same name.
config::TestInputs combine(const config::TestInputs& shared, const config::TestInputs& own);

/// What the watches would list in a cluster that held the fixtures.
Result<offline::Listings, Errors> list_fixtures(const config::Config& config,
                                                const std::vector<config::Fixture>& fixtures);

}  // namespace tactile::validation

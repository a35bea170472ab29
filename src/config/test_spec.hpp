#pragma once

#include "config/config.hpp"
#include "config/field.hpp"
#include "config/library.hpp"
#include "config/tests.hpp"

namespace tactile::config {

/// Adds a mapping of tests, each named `prefix` and its key. `config` has all its watched resources.
void read_tests(const Field& field, const std::string& prefix, const Config& config, TestSuite& suite);

/// A suite for each library that `config` uses, from its `tests/TOPIC.yaml`. The names are
/// "LIBRARY/TOPIC/KEY". They are parsed only here, so that they cost a controller nothing.
Result<std::vector<TestSuite>, Errors> library_tests(const Config& config,
                                                     const LibraryFiles& files = bundled_libraries());

}  // namespace tactile::config

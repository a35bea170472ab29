#pragma once

#include <span>
#include <string>

#include "validation/runner.hpp"

/// The results of finished tests, as `tactile validate` prints them.
namespace tactile::validation {

std::string text_report(std::span<const TestResult> results);
std::string json_report(std::span<const TestResult> results);
std::string junit_report(std::span<const TestResult> results);

}  // namespace tactile::validation

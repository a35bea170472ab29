#pragma once

#include <string_view>

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile {

/// What an unquoted YAML scalar is once kubectl has made JSON of it: `yes` and `off` are booleans,
/// `0644` is octal, `1.0` is an integer, and a date is a string.
Result<Value> resolve_plain_scalar(std::string_view text);

}  // namespace tactile

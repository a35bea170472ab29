#pragma once

#include <chrono>
#include <string_view>

#include "core/result.hpp"

namespace tactile {

/// Reads "0", or Go's form, such as "500ms" or "1m30s", of up to a day.
Result<std::chrono::milliseconds> parse_duration(std::string_view text);

}  // namespace tactile

#pragma once

#include <chrono>
#include <string_view>

#include "core/result.hpp"

namespace tactile {

/// Reads Go's form, of any length. NaN if `text` is no duration.
double parse_milliseconds(std::string_view text, bool allow_days);
/// Reads "0", or Go's form, such as "500ms" or "1m30s", of up to a day.
Result<std::chrono::milliseconds> parse_duration(std::string_view text);

}  // namespace tactile

#pragma once

#include <string>
#include <string_view>

#include "core/result.hpp"

namespace tactile {

std::string base64_encode(std::string_view bytes);
/// The standard alphabet, padded. White space is skipped.
Result<std::string> base64_decode(std::string_view text);
/// In lower-case hexadecimal.
std::string sha256(std::string_view bytes);

}  // namespace tactile

#pragma once

#include <map>
#include <string>

#include "controller/events/configuration.hpp"

namespace tactile::controller {

/// The state that can't be derived, as named texts: the files of a folder, or the keys of a Secret.
using StateFiles = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view kFallbackFile = "fallback.pem";
inline constexpr std::string_view kLastValidFile = "last-valid.json";

/// Makes a new fallback certificate if there is no usable one, and does without an unreadable configuration.
Result<StateLoadedEvent> decode_state(const StateFiles& files);
StateFiles encode_state(const StateLoadedEvent& state);

}  // namespace tactile::controller

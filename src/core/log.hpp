#pragma once

#include <chrono>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "core/value.hpp"

/// One line per call on standard error, from any thread: text on a terminal, JSON otherwise.
/// Fields are escaped, so outside text can't forge a line.
namespace tactile::log {

enum class Level : std::uint8_t { debug, info, warn, error };
using Fields = std::initializer_list<std::pair<std::string_view, Value>>;

enum class Format : std::uint8_t { text, json };

/// What `write` prints, with its newline.
std::string format_line(Format format, std::chrono::system_clock::time_point time, Level level,
                        std::string_view message, Fields fields);

void set_level(Level lowest);
void write(Level level, std::string_view message, Fields fields);

inline void debug(std::string_view message, Fields fields = {}) { write(Level::debug, message, fields); }
inline void info(std::string_view message, Fields fields = {}) { write(Level::info, message, fields); }
inline void warn(std::string_view message, Fields fields = {}) { write(Level::warn, message, fields); }
inline void error(std::string_view message, Fields fields = {}) { write(Level::error, message, fields); }

}  // namespace tactile::log

#include "core/log.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <ctime>

#include "core/json.hpp"

namespace tactile::log {
namespace {

std::atomic<Level> lowest_level{Level::info};

std::string timestamp(std::chrono::system_clock::time_point time) {
  const auto milliseconds = std::chrono::floor<std::chrono::milliseconds>(time.time_since_epoch()).count();
  const std::time_t seconds = milliseconds / 1000;
  std::tm utc{};
  std::array<char, 32> text{};
  std::strftime(text.data(), text.size(), "%FT%T", gmtime_r(&seconds, &utc));
  return fmt::format("{}.{:03}Z", text.data(), milliseconds % 1000);
}

/// A string of visible ASCII, apart from the characters in `quoted`, needs no quotes.
std::string readable(const Value& value, std::string_view quoted) {
  const std::string_view text = value.as_string();
  const bool bare = !text.empty() && text.find_first_of(quoted) == std::string_view::npos &&
                    std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return bare ? std::string(text) : to_json(value);
}

}  // namespace

std::string format_line(Format format, std::chrono::system_clock::time_point time, Level level,
                        std::string_view message, Fields fields) {
  static constexpr std::array<std::string_view, 4> kNames = {"debug", "info", "warn", "error"};
  const std::string_view name = kNames[static_cast<std::size_t>(level)];
  const bool json = format == Format::json;
  std::string line =
      json ? fmt::format(R"({{"time":"{}","level":"{}","msg":{})", timestamp(time), name, to_json(message))
           : fmt::format("{} {:5} {}", timestamp(time), name, readable(message, ""));
  for (const auto& [key, value] : fields) {
    if (value.is_undefined()) continue;
    line += json ? fmt::format(",{}:{}", to_json(key), to_json(value))
                 : fmt::format(" {}={}", readable(key, " \"="), readable(value, " \"="));
  }
  return line + (json ? "}\n" : "\n");
}

void set_level(Level lowest) { lowest_level.store(lowest, std::memory_order_relaxed); }

void write(Level level, std::string_view message, Fields fields) {
  if (level < lowest_level.load(std::memory_order_relaxed)) return;
  static const Format format = isatty(STDERR_FILENO) != 0 ? Format::text : Format::json;
  const std::string line = format_line(format, std::chrono::system_clock::now(), level, message, fields);
  // Standard error is unbuffered and locked for the call: one write, never mixed with another thread's.
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace tactile::log

#include "core/duration.hpp"

#include <charconv>
#include <cmath>
#include <map>

namespace tactile {

double parse_milliseconds(std::string_view text, bool allow_days) {
  static const std::map<std::string_view, double> kUnits = {{"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3},
                                                            {"ms", 1},    {"s", 1e3},   {"m", 6e4},
                                                            {"h", 3.6e6}, {"d", 8.64e7}};
  static constexpr std::string_view kDigits = "0123456789.";
  double total = 0;
  do {
    const std::string_view digits = text.substr(0, text.find_first_not_of(kDigits));
    text.remove_prefix(digits.size());
    const auto unit = kUnits.find(text.substr(0, text.find_first_of(kDigits)));
    double count = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), count);
    if (error != std::errc() || end != digits.end() || unit == kUnits.end()) return NAN;
    if (unit->first == "d" && !allow_days) return NAN;
    text.remove_prefix(unit->first.size());
    total += count * unit->second;
  } while (!text.empty());
  return total;
}

Result<std::chrono::milliseconds> parse_duration(std::string_view text) {
  static constexpr std::chrono::milliseconds kLongest = std::chrono::hours(24);
  const double count = text == "0" ? 0 : parse_milliseconds(text, false);
  if (count <= static_cast<double>(kLongest.count())) return std::chrono::milliseconds(std::llround(count));
  return fail("is not a duration of up to 24h, such as 500ms, 2s or 1m30s");
}

}  // namespace tactile

#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tactile {

/// The end of a message, "; did you mean 'name'?", or nothing if no name is close.
std::string did_you_mean(std::string_view wrong, std::span<const std::string_view> names);

/// The keys of a std::map, as such names.
template <typename Map>
std::vector<std::string_view> names_in(const Map& map) {
  std::vector<std::string_view> names;
  names.reserve(map.size());
  for (const auto& [name, value] : map) names.emplace_back(name);
  return names;
}

}  // namespace tactile

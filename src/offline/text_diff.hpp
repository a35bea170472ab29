#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tactile::offline {

/// Each with its line break, if it has one.
std::vector<std::string_view> lines_of(std::string_view text);

/// The hunks of a unified diff, with three lines of context. Empty if the texts are equal.
///
/// It is a patience diff: lines that each text has once, such as a backend's name, anchor it. So it costs
/// n log n however much has changed.
std::string unified_diff(std::string_view before, std::string_view after);

}  // namespace tactile::offline

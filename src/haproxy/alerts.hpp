#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "haproxy/fault.hpp"

namespace tactile::haproxy {

/// The alerts in HAProxy's start-up output, up to 100, without their prefixes and the closing summaries.
std::vector<std::string> alerts_in(std::string_view output);

/// Traces each alert to the line, the proxy or the file that it names.
Faults locate(const FileSet& files, const std::vector<std::string>& alerts);

}  // namespace tactile::haproxy

#pragma once

#include <string>

#include "cli/rendering.hpp"

namespace tactile::cli {

/// `which` is a line's number, or a text that the lines hold.
Result<std::string> explain_lines(const Rendering& rendering, const std::string& path,
                                  const std::string& which);
/// `name` is KIND/NAMESPACE/NAME, or KIND/NAME for any namespace or none.
Result<std::string> explain_objects(const Rendering& rendering, const std::string& name);

/// Each is "FILE:LINE: TEXT". Of a secret file, there is no text.
std::string output_line(const render::Provenance& line, bool secret);
std::string template_line(const render::Provenance& line, bool secret);

}  // namespace tactile::cli

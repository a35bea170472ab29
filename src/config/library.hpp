#pragma once

#include <map>
#include <string_view>

namespace tactile::config {

/// Contents by path. The library NAME is `library/NAME/library.yaml`, a partial spec, and beside it
/// `haproxy.cfg.j2` and the folders `snippets`, `tables`, `maps`, `files` and `ssl` of `ENTRY.j2` files,
/// and `tests` of `TOPIC.yaml` files.
using LibraryFiles = std::map<std::string_view, std::string_view>;

/// The folder `library/`, as it was when the binary was built.
const LibraryFiles& bundled_libraries();

}  // namespace tactile::config

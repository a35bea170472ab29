#pragma once

#include "haproxy/model.hpp"

namespace tactile::haproxy {

/// As little of `model` as `haproxy -c` needs to judge what has changed since its commit: the changed proxies
/// and list entries, the sections that are no proxies, and all that those name. Each line keeps its chunk and
/// its offset.
FileSet slice_of_changes(const Model& model);

}  // namespace tactile::haproxy

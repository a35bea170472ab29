#pragma once

#include <functional>

namespace tactile::net {

/// Runs `work` in a child process, and again whenever that is killed, so that what the child has started
/// outlives it in a container. Reaps orphans and passes on SIGTERM and SIGINT. Returns the last exit status.
/// Call it before the process has threads.
int run_with_respawn(const std::function<int()>& work);

}  // namespace tactile::net

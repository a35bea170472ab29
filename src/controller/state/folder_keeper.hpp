#pragma once

#include <filesystem>

#include "controller/component.hpp"
#include "controller/events.hpp"

namespace tactile::controller {

/// Keeps the state in a folder, for `--local`.
class FolderKeeper : public Component {
 public:
  FolderKeeper(Context& context, std::filesystem::path folder);

 private:
  std::filesystem::path folder_;
  StateLoadedEvent state_;
};

}  // namespace tactile::controller

#include "controller/state/folder_keeper.hpp"

#include "controller/state/kept_state.hpp"
#include "core/disk.hpp"
#include "core/log.hpp"

namespace tactile::controller {

FolderKeeper::FolderKeeper(Context& context, std::filesystem::path folder)
    : Component(context), folder_(std::move(folder)) {
  StateFiles files;
  for (const std::string_view name : {kFallbackFile, kLastValidFile}) {
    if (auto text = read_file(folder_ / name)) files.emplace(name, *std::move(text));
  }
  const auto state = decode_state(files);
  if (!state) {
    bus().publish(ControllerShutdownEvent{"no state", {state.error()}});
    return;
  }
  state_ = *state;
  bus().publish(state_);

  on<ConfigServedEvent>([this](const auto& event) {
    state_.last_valid = event.data.revision->source;
    for (const auto& [name, text] : encode_state(state_)) {
      const auto written = write_file(folder_ / name, text, /*secret=*/true);
      if (!written) log::warn("the state can't be kept", {{"error", written.error().to_string()}});
    }
  });
}

}  // namespace tactile::controller

#include "agent/wire.hpp"

#include "fuzz.hpp"

using namespace tactile;

void fuzz(std::string_view input) {
  if (const auto update = agent::decode_update(input)) {
    for (const auto& [path, edit] : update->files)
      require(!path.starts_with('/') && !path.contains("/../"), "no file is outside HAProxy's folders");
    require(agent::decode_update(encode(*update)) == *update, "an update survives the wire");
  }
  if (const auto ack = agent::decode_ack(input))
    require(agent::decode_ack(encode(*ack)) == *ack, "an acknowledgement survives the wire");
}

#include "haproxy/running.hpp"

#include <fmt/core.h>

#include <cassert>

namespace tactile::haproxy {

using Kind = Subject::Kind;

Running freshly_loaded(const Model& model) {
  Running running;
  for (const auto& [path, list] : model.lists()) {
    if (list.kind() != ListIndex::Kind::crt_list) continue;
    int number = 0;
    for (const Chunk& chunk : model.chunks(path)) {
      for_each_line(chunk, [&](Place place) {
        ++number;
        const std::string key = list.key_of(place.text());
        if (!key.empty()) running[{Kind::line_numbers, path, key}].numbers.push_back(number);
      });
    }
    running[{Kind::line_numbers, path}].numbers = {number};
  }
  return running;
}

Batch removal(const Subject& leftover, const Note* copies) {
  assert(leftover.is_leftover());
  const auto& [kind, owner, name] = leftover;
  if (kind == Kind::publication) return {{"unpublish backend " + owner, "Backend unpublished."}};
  if (kind == Kind::backend) return {{"del backend " + owner, "Backend deleted."}};
  if (kind == Kind::server) {
    return {{fmt::format("set server {}/{} state maint", owner, name)},
            {fmt::format("del server {}/{}", owner, name), "Server deleted."}};
  }
  Command command{fmt::format("del {} {} {}", kind == Kind::entry ? "map" : "acl", escape_argument(owner),
                              escape_argument(name))};
  if (copies == nullptr) return {command};
  command.success = Command::kAnyReply;
  Batch batch(copies->numbers[0], command);
  return batch;
}

}  // namespace tactile::haproxy

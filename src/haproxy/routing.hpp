#pragma once

#include <set>
#include <string>
#include <vector>

#include "haproxy/text.hpp"

namespace tactile::haproxy {

/// Where the names come from that `use_backend` computes.
struct Routing {
  /// The maps whose values reach it, also through variables, in the order that the rules name them.
  std::vector<std::string> maps;
  /// Whether every such name is a token of a value in `maps`, or one of `literals`.
  bool closed = true;
  std::set<std::string, std::less<>> literals;

  bool operator==(const Routing&) const = default;
};

/// Whether a line of the configuration could bear on the Routing.
bool is_routing_rule(const Words& words);
/// `rules` are such lines, in the order of the file.
Routing trace_routing(const std::vector<Words>& rules);

}  // namespace tactile::haproxy

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "haproxy/command.hpp"
#include "haproxy/model.hpp"
#include "haproxy/running.hpp"
#include "haproxy/version.hpp"

namespace tactile::haproxy {

inline constexpr std::string_view kFirstConfiguration = "the first configuration";

struct Plan {
  /// If there is one, the rest is empty.
  std::string reload_reason;
  /// Whether the change holds something that phase 1 can't vouch for.
  bool needs_check = false;
  /// None is empty. What a later batch relies on is in an earlier one.
  std::vector<Batch> batches;
  /// The edits to Running once the commands have succeeded; none removes a note.
  /// Leftovers noted here are due for `removal` after a grace period.
  std::map<Subject, std::optional<Note>> notes;
};

/// How to take a worker from the text of `model`'s last commit to its present text, which has no faults.
/// Pure, and costs what changed. With an empty `running`, it still tells whether to expect a reload.
Plan plan(const Model& model, const Running& running, Version version);

}  // namespace tactile::haproxy

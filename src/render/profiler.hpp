#pragma once

#include <map>

#include "jinja/syntax/tree.hpp"
#include "render/profile.hpp"

namespace tactile::render {

struct Root;

/// Gathers a Profile.
class Profiler {
 public:
  /// Charges the time from now on to `root`, which may be null. Returns the one that was charged before.
  const Root* switch_to(const Root* root);
  void count_run(const Root& root) { ++templates_[&root].runs; }
  void note_whole_run(const jinja::Place& place, std::string_view reason, std::size_t items);

  /// The slowest template first, and the longest run.
  [[nodiscard]] Profile result() const;

 private:
  const Root* running_ = nullptr;
  std::chrono::steady_clock::time_point since_;
  std::map<const Root*, Profile::Template> templates_;
  std::map<const jinja::Place*, Profile::WholeRun> whole_runs_;
};

}  // namespace tactile::render

#include "offline/forecast.hpp"

#include <algorithm>

#include "haproxy/planner.hpp"

namespace tactile::offline {

Forecast forecast(const FileSet& before, const FileSet& after, haproxy::Version version) {
  using Kind = haproxy::Subject::Kind;
  FileDelta delta;
  for (const auto& [path, chunks] : before.files()) {
    if (!after.files().contains(path)) delta[path].exists = false;
  }
  for (const auto& [path, chunks] : after.files()) {
    const auto old = before.files().find(path);
    if (old == before.files().end() || old->second != chunks)
      delta[path] = {.reset = true, .chunks = {chunks.begin(), chunks.end()}};
  }
  if (delta.empty()) return {};

  haproxy::Model model(haproxy::Model::KeyPairs::trust);
  model.apply(before.snapshot());
  model.commit();
  const haproxy::Running running = haproxy::freshly_loaded(model);
  model.apply(std::move(delta));
  haproxy::Plan plan = haproxy::plan(model, running, version);

  Forecast made{std::move(plan.reload_reason)};
  for (haproxy::Batch& batch : plan.batches) std::ranges::move(batch, std::back_inserter(made.commands));
  for (const auto& [subject, note] : plan.notes) {
    if (!note || !subject.is_leftover()) continue;
    if (subject.kind == Kind::backend && !version.has_runtime_backends()) continue;
    // Duplicates of a key only repeat its command.
    std::ranges::move(haproxy::removal(subject), std::back_inserter(made.removals));
  }
  return made;
}

}  // namespace tactile::offline

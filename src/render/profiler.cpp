#include "render/profiler.hpp"

#include <algorithm>
#include <tuple>

#include "render/fragment.hpp"

namespace tactile::render {

const Root* Profiler::switch_to(const Root* root) {
  const auto now = std::chrono::steady_clock::now();
  if (running_ != nullptr) templates_[running_].time += now - since_;
  since_ = now;
  return std::exchange(running_, root);
}

void Profiler::note_whole_run(const jinja::Place& place, std::string_view reason, std::size_t items) {
  auto [entry, is_new] = whole_runs_.try_emplace(&place);
  if (is_new) entry->second = {place.position(), std::string(reason)};
  entry->second.items = std::max(entry->second.items, items);
}

Profile Profiler::result() const {
  Profile profile;
  for (const auto& [root, spent] : templates_)
    profile.templates.push_back({root->title(), spent.time, spent.runs});
  for (const auto& [place, run] : whole_runs_) profile.whole_runs.push_back(run);
  std::ranges::sort(profile.templates, std::greater(), &Profile::Template::time);
  std::ranges::sort(profile.whole_runs, {}, [](const Profile::WholeRun& run) {
    return std::tuple(~run.items, run.where.file, run.where.line, run.where.column);
  });
  return profile;
}

}  // namespace tactile::render

#include "render/provenance.hpp"

#include <algorithm>

namespace tactile::render {
namespace {

/// The fragment that owns the piece under `key`, and how many of its loops come before that piece.
std::pair<Fragment*, std::size_t> find_owner(Fragment& fragment, std::string_view key) {
  for (std::size_t ordinal = 0;; ++ordinal) {
    std::string step;
    append_ordinal(step, ordinal);
    if (!key.starts_with(step)) continue;
    if (ordinal % 2 == 0) return {&fragment, ordinal / 2};
    key.remove_prefix(step.size());
    Fragment& child = *std::prev(fragment.loops[ordinal / 2]->children.upper_bound(key));
    return find_owner(child, key.substr(child.position.size()));
  }
}

}  // namespace

Root* find_file(Graph& graph, const std::string& path) {
  const auto found =
      std::ranges::find_if(graph.roots(), [&](const Root& root) { return !root.table && root.name == path; });
  return found == graph.roots().end() ? nullptr : &*found;
}

jinja::Place place_of(const jinja::Machine& machine, std::size_t offset) {
  const jinja::Machine::Mark mark = machine.writer_of(offset, false);
  jinja::Place place = mark.statement->place;
  if (mark.statement->kind == jinja::Statement::Kind::text) place.begin += offset - mark.offset;
  return place;
}

Problem trace(Graph& graph, const Ledger& ledger, const OutputLine& line) {
  if (const Effect* made = ledger.maker(line.path)) {
    Problem problem{made->place->error(""), {jinja::source_of(made->content), made->object}, {made->maker}};
    for (const Origin subject : made->maker->subjects()) problem.suspects.push_back(subject);
    return problem;
  }
  Root* root = find_file(graph, line.path);
  if (root == nullptr) return {};

  Problem problem{.error = {.where = root->source.where}};
  std::vector<Origin> subjects;
  for (const Document::Stretch& stretch : root->document.locate(line.chunk, line.offset)) {
    const auto [fragment, loops_before] = find_owner(root->top, stretch.key);
    problem.fragments.push_back(fragment);
    const std::unique_ptr<Run> run = graph.rehearse(*fragment);
    if (!run->pending && !run->problem) {
      const std::size_t base = loops_before == 0 ? 0 : run->machine.deferred_loops()[loops_before - 1].offset;
      const std::size_t indent = stretch.text.find_first_not_of(" \t");
      if (indent != std::string::npos) {
        const std::size_t offset = base + stretch.begin + indent;
        problem.error = jinja::Machine::error_at(place_of(run->machine, offset),
                                                 *run->machine.writer_of(offset, false).call, "");
      }
      for (const OutsideSpan& span : run->machine.output().spans()) {
        if (span.end > base + stretch.begin && span.begin < base + stretch.end)
          problem.suspects.push_back(span.origin);
      }
      subjects.push_back(run->machine.subject_at(base + stretch.begin));
    }
    for (const Origin subject : fragment->subjects()) subjects.push_back(subject);
  }
  problem.suspects.insert(problem.suspects.end(), subjects.begin(), subjects.end());
  return problem;
}

std::string line_text(Graph& graph, const Ledger& ledger, const OutputLine& line) {
  if (const Effect* made = ledger.maker(line.path)) return std::string(made->content.as_string());
  std::string text;
  if (const Root* root = find_file(graph, line.path)) {
    for (const Document::Stretch& stretch : root->document.locate(line.chunk, line.offset))
      text.insert(0, stretch.text);
  }
  return text;
}

}  // namespace tactile::render

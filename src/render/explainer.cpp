#include "render/explainer.hpp"

#include <algorithm>

#include "render/lineage.hpp"
#include "render/provenance.hpp"

namespace tactile::render {
namespace {

/// A line of output, as it is put together.
struct Line {
  int number = 1;
  std::string text;
  /// Of its first character that isn't white space.
  jinja::Place place;
  Lineage::Origins origins;

  [[nodiscard]] Provenance in(const std::string& path) const {
    Provenance provenance{path, number, text, place.position()};
    if (place.in == nullptr) return provenance;
    const std::string_view source = place.in->source;
    const std::size_t begin = source.substr(0, place.begin).rfind('\n') + 1;
    provenance.template_text = source.substr(begin, source.find('\n', begin) - begin);
    return provenance;
  }
};

/// Goes through the lines of one file in order. It keeps those that are `wanted`, or with null, those of
/// which the lineage knows an origin.
class Walk {
 public:
  Walk(Graph& graph, Lineage& lineage, const std::set<int>* wanted)
      : graph_(graph), lineage_(lineage), wanted_(wanted) {}

  std::vector<Line> of_template(Root& root) && {
    walk(root.top);
    return finish();
  }

  std::vector<Line> of_made_file(const Effect& made) && {
    const Value& content = made.content;
    take(
        content.as_string(), 0, content.as_string().size(), content.outside_spans(),
        [&](std::size_t /*offset*/) {
          lineage_.add(line_.origins, content.origin());
          lineage_.add_behind(line_.origins, *made.maker, made.object);
        },
        [&](std::size_t /*offset*/) { return *made.place; });
    return finish();
  }

 private:
  void walk(Fragment& fragment) {
    if (wanted_ != nullptr && line_.number > *wanted_->rbegin()) return;
    const std::unique_ptr<Run> run = graph_.rehearse(fragment);
    jinja::Machine& machine = run->machine;
    const std::string& text = machine.output().string();
    for (std::size_t i = 0, begin = 0; i <= fragment.loops.size(); ++i) {
      const bool is_last = i == fragment.loops.size();
      const std::size_t end = is_last ? text.size() : machine.deferred_loops()[i].offset;
      take(
          text, std::exchange(begin, end), end, machine.output().spans(),
          [&](std::size_t offset) {
            lineage_.add_behind(line_.origins, fragment, machine.subject_at(offset));
          },
          [&](std::size_t offset) { return place_of(machine, offset); });
      if (is_last) break;
      for (Fragment& child : fragment.loops[i]->children) walk(child);
    }
  }

  /// Adds the bytes [begin, end) of one run's output.
  void take(std::string_view text, std::size_t begin, std::size_t end, std::span<const OutsideSpan> spans,
            const std::function<void(std::size_t)>& add_behind,
            const std::function<jinja::Place(std::size_t)>& place_at) {
    while (begin < end) {
      const std::size_t stop = std::min(text.find('\n', begin), end);
      if (wanted_ == nullptr || wanted_->contains(line_.number)) {
        auto span = std::ranges::upper_bound(spans, begin, {}, &OutsideSpan::end);
        for (; span != spans.end() && span->begin < stop; ++span) lineage_.add(line_.origins, span->origin);
        add_behind(begin);
        // Finding the place is costly, and most lines are done with here.
        const bool may_keep = wanted_ != nullptr || !line_.origins.empty() || stop == end;
        if (may_keep && line_.text.find_first_not_of(" \t") == std::string::npos)
          line_.place = place_at(std::min({text.find_first_not_of(" \t", begin), stop, end - 1}));
        line_.text += text.substr(begin, stop - begin);
      }
      if (stop < end) end_line();
      begin = stop + 1;
    }
  }

  void end_line() {
    Line done = std::exchange(line_, {.number = line_.number + 1});
    if (wanted_ != nullptr ? wanted_->contains(done.number) : !done.origins.empty() && !done.text.empty())
      kept_.push_back(std::move(done));
  }

  std::vector<Line> finish() {
    if (!line_.text.empty()) end_line();
    return std::move(kept_);
  }

  Graph& graph_;
  Lineage& lineage_;
  const std::set<int>* wanted_;
  Line line_;
  std::vector<Line> kept_;
};

bool reads(const Fragment& fragment, Origin object, std::set<const Collection*>& searched) {
  const auto holds = [&](const CollectionPointer& collection) {
    return searched.insert(collection.get()).second &&
           std::ranges::any_of(collection->entries(),
                               [&](const auto& entry) { return entry.second.subject == object; });
  };
  return std::ranges::any_of(fragment.reads, holds, &Dependency::on) ||
         std::ranges::any_of(fragment.loops, [&](const auto& loop) { return holds(loop->collection()); });
}

}  // namespace

std::vector<Provenance> explain_lines(Graph& graph, const Ledger& ledger, const Inputs& inputs,
                                      const std::string& path, const std::set<int>& numbers) {
  Root* root = find_file(graph, path);
  const Effect* made = ledger.maker(path);
  if (numbers.empty() || (root == nullptr && made == nullptr)) return {};
  Lineage lineage(graph);
  Walk walk(graph, lineage, &numbers);
  std::vector<Provenance> lines;
  for (const Line& line :
       root != nullptr ? std::move(walk).of_template(*root) : std::move(walk).of_made_file(*made)) {
    Provenance& provenance = lines.emplace_back(line.in(path));
    for (const Origin origin : line.origins) {
      if (const Source* source = inputs.source(origin)) provenance.objects.push_back(source->ref());
    }
  }
  return lines;
}

Footprint explain_object(Graph& graph, Origin object) {
  Footprint footprint;
  if (object == kAuthor) return footprint;
  Lineage lineage(graph, object);
  const auto has_part = [&](const Fragment& fragment, Origin subject, const Value& made) {
    Lineage::Origins origins;
    lineage.add_sources(origins, made);
    lineage.add_behind(origins, fragment, subject);
    return !origins.empty();
  };
  const auto add_lines = [&](const std::string& path, const std::vector<Line>& lines) {
    for (const Line& line : lines) footprint.lines.push_back(line.in(path));
  };

  std::set<std::string> made_files;
  for (Root& root : graph.roots()) {
    if (!root.table) add_lines(root.name, Walk(graph, lineage, nullptr).of_template(root));
    std::set<const Collection*> searched;
    bool is_reader = false;
    for_each_fragment(root.top, [&](const Fragment& fragment) {
      is_reader = is_reader || reads(fragment, object, searched);
      for (const Table::Row& row : fragment.rows) {
        if (has_part(fragment, row.entry->second.subject, row.entry->second.value))
          ++footprint.rows[root.name];
      }
      for (const Effect& effect : fragment.effects) {
        const bool is_file = effect.kind == Effect::Kind::file;
        if ((!is_file && effect.kind != Effect::Kind::applied) ||
            !has_part(fragment, effect.object, effect.content)) {
          continue;
        }
        const std::string path(effect.path.as_string());
        if (!is_file) {
          footprint.applied.emplace(applied_ref(effect.content).value(), effect.content);
        } else if (made_files.insert(path).second) {
          add_lines(path, Walk(graph, lineage, nullptr).of_made_file(effect));
        }
      }
    });
    if (is_reader) footprint.readers.push_back(root.title());
  }
  return footprint;
}

}  // namespace tactile::render

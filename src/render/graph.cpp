#include "render/graph.hpp"

#include <algorithm>

#include "render/prefetch.hpp"

namespace tactile::render {
namespace {

/// Loops inside loops multiply, while each iteration stays within its own limits.
constexpr std::size_t kMostFragments = 2'000'000;

/// A machine that wrote more than this is not reused, since it would hold on to its buffer.
constexpr std::size_t kMostKeptBytes = 16'384;

/// How many of a loop's items are prefetched at a time.
constexpr int kPrefetchedItems = 12;

/// Thrown when a table is needed while it is being brought up to date.
struct Cycle {
  Error error;
};

/// Thrown when a template as a whole grows past a limit, for which no one object is to blame.
struct Runaway {
  Error error;
};

/// Gives a variable a value for as long as it lives.
template <typename T>
class Temporarily {
 public:
  Temporarily(T& variable, T value) : variable_(variable), outer_(std::exchange(variable, value)) {}
  Temporarily(const Temporarily&) = delete;
  ~Temporarily() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

void check_size(const Fragment& latest) {
  const Root& root = latest.root;
  const bool too_long = root.document.size() > jinja::kMaxTextBytes;
  if (!too_long && root.fragments <= kMostFragments) return;
  const Loop* loop = latest.loops.empty() ? latest.parent : latest.loops[latest.loops.size() - 1].get();
  std::string message =
      too_long ? fmt::format("{} grows past {} bytes", root.title(), jinja::kMaxTextBytes)
               : fmt::format("the loops of {} have more than {} iterations", root.title(), kMostFragments);
  if (loop == nullptr) throw Runaway{{std::move(message), root.source.where}};
  throw Runaway{
      jinja::Machine::error_at(loop->deferred.loop->place, *loop->deferred.call, std::move(message))};
}

bool rests_on_problems(const Root& root) {
  return std::ranges::any_of(root.uses, [](const auto& used) {
    return !used.second->problems.empty() || rests_on_problems(*used.second);
  });
}

}  // namespace

void add_inputs(Influence& influence, const Fragment& fragment) {
  influence.on_change.insert(&fragment);
  if (fragment.parent != nullptr) influence.on_change.insert(fragment.parent);
  for (const Dependency& read : fragment.reads) influence.depend_on(read.on);
}

Origin Run::subject() const {
  if (!machine.subjects().empty()) return machine.subjects().back();
  const Fragment* level = &fragment;
  while (level->subject == kAuthor && level->parent != nullptr) level = &level->parent->owner;
  return level->subject;
}

Problem Graph::make_problem(const Fragment& fragment, Error error, std::vector<Origin> suspects,
                            Origin subject) const {
  for (const Origin outer : fragment.subjects()) suspects.push_back(outer);
  const Source* source = inputs_.source(subject);
  error.detail += fmt::format("  while rendering {}{}\n", fragment.root.title(),
                              source == nullptr ? "" : " for " + source->ref().to_string());
  return {std::move(error), std::move(suspects), {&fragment}};
}

Graph::~Graph() {
  // Fragments of one root hold the collections of another's table, which must outlive them.
  for (Root& root : roots_) {
    root.machine.reset();
    root.top.loops = {};
    root.top.reads = {};
    root.top.rows = {};
  }
}

Root& Graph::add_table(std::string name, const jinja::Template& source) {
  Root& root = add_file(std::move(name), source, Syntax::none);
  root.table = std::make_unique<Table>(tracker_, *this);
  return root;
}

Root& Graph::add_file(std::string path, const jinja::Template& source, Syntax syntax) {
  Root& root = roots_.emplace_back(std::move(path), source);
  root.syntax = syntax;
  root.top.invalidate();
  return root;
}

Result<> Graph::settle() {
  while (true) {
    const bool fresh = std::exchange(fresh_, false);
    try {
      for (Root& root : roots_) root.progress = Root::Progress::unsettled;
      for (Root& root : roots_) settle(root);
      if (!outdated_) return {};
    } catch (const jinja::RunWhole& signal) {
      whole_sites_.emplace(signal.site, signal.because);
    } catch (const Runaway& runaway) {
      start_over();
      return fail(runaway.error);
    } catch (const Cycle& cycle) {
      // `uses` never shrinks, so only a cycle in a fresh graph is sure to be real.
      if (fresh) {
        start_over();
        return fail(cycle.error);
      }
    }
    start_over();
  }
}

void Graph::start_over() {
  if (profiler_) profiler_->switch_to(nullptr);
  for (Root& root : roots_) retract(root.top);
  for (Root& root : roots_) {
    root.uses.clear();
    root.machine.reset();
    root.top.invalidate();
  }
  fresh_ = true;
  outdated_ = false;
}

void Graph::settle(Root& root) {
  if (root.progress == Root::Progress::settled) return;
  if (root.progress == Root::Progress::settling) {
    const jinja::Place* place = current_ == nullptr ? nullptr : current_->machine.place();
    throw Cycle{{fmt::format("table '{}' depends on itself", root.name),
                 place == nullptr ? root.source.where : place->position()}};
  }
  root.progress = Root::Progress::settling;
  const Root* outer = profiler_ ? profiler_->switch_to(&root) : nullptr;
  for (const auto& [name, used] : root.uses) settle(*used);
  for (std::size_t depth = 0; depth < root.queue.size(); ++depth) {
    while (!root.queue[depth].empty()) {
      Fragment& fragment = root.queue[depth].front();
      root.queue[depth].pop_front();
      refresh(fragment);
    }
  }
  if (profiler_) profiler_->switch_to(outer);
  root.progress = Root::Progress::settled;
}

Table& Graph::use(Root& table) {
  settle(table);
  current_->fragment.root.uses.try_emplace(table.name, &table);
  return *table.table;
}

void Graph::refresh(Fragment& fragment) {
  if (Loop* loop = fragment.parent; loop != nullptr && !loop->visits(fragment)) {
    retract(fragment);
    tracker_.ended(&fragment);
    loop->destroy(fragment);
    return;
  }
  const bool is_new = fragment.loops.empty();
  run_and_keep(fragment);
  check_size(fragment);
  if (!is_new) return;
  // Nothing can spare these. Now, their objects are in the processor's cache, and their text comes in order.
  for (const std::unique_ptr<Loop>& loop : fragment.loops) {
    for (auto child = loop->children.begin(), cold = child; child != loop->children.end();) {
      if (child == cold) {
        Prefetch batch;
        for (int i = 0; i < kPrefetchedItems && cold != loop->children.end(); ++i)
          batch.add((cold++)->entry->value);
        batch.run();
      }
      Fragment& inner = *child++;
      inner.QueueLink::unlink();
      refresh(inner);
    }
  }
}

void Graph::run_and_keep(Fragment& fragment) {
  // A table that it reads may have to run meanwhile, but no other fragment of this root.
  std::optional<jinja::Machine>& machine = fragment.root.machine;
  if (!machine) machine.emplace(program_, *this);
  Run run(fragment, *machine);
  execute(run);
  steps_ += run.machine.steps();
  if (profiler_) profiler_->count_run(fragment.root);

  if (run.pending) {  // What it made before stands.
    disturb(fragment);
    waiting_[&fragment] = make_problem(fragment, {}, {run.subject()}, kAuthor).suspects;
  } else if (run.problem) {
    retract(fragment);
    fragment.failed = true;
    fragment.root.problems.emplace(fragment.path(), *std::move(run.problem));
  } else {
    disturb(fragment);
    if (fragment.root.table) {
      fragment.root.table->replace(fragment.rows, run.emissions);
    } else {
      set_text(fragment, run);
    }
    set_loops(fragment, run.machine.deferred_loops());
    set_effects(fragment, run.effects);
  }
  set_reads(fragment, run.reads);
  if (machine->output().string().size() > kMostKeptBytes) return machine.reset();
  machine->clear();
}

std::unique_ptr<Run> Graph::rehearse(Fragment& fragment) {
  auto run = std::make_unique<Run>(fragment, std::make_unique<jinja::Machine>(program_, *this));
  execute(*run);
  return run;
}

void Graph::execute(Run& run) {
  Fragment& fragment = run.fragment;
  const Temporarily<Run*> running(current_, &run);
  const Tracker::Recording recording(tracker_, &run.reads);
  try {
    if (const Loop* loop = fragment.parent) {
      const Entry& entry = *fragment.entry;
      fragment.subject = entry.subject;
      raise_if_failed(entry);
      if (loop->depth > jinja::kMaxCallDepth)
        jinja::raise("loops nest more than {} deep", jinja::kMaxCallDepth);
      run.machine.run_iteration(loop->deferred, entry.value);
    } else {
      run.machine.run(fragment.root.source);
    }
    check_output(run);
  } catch (const jinja::Failure& failure) {
    const jinja::DeferredLoop* loop = run.machine.place() == nullptr ? &fragment.parent->deferred : nullptr;
    Error error = loop == nullptr ? run.machine.describe(failure)
                                  : jinja::Machine::error_at(loop->loop->expressions[1].place, *loop->call,
                                                             failure.message);
    std::vector<Origin> suspects = {failure.culprit};
    suspects.insert(suspects.end(), run.machine.subjects().rbegin(), run.machine.subjects().rend());
    run.problem = make_problem(fragment, std::move(error), std::move(suspects), run.subject());
  } catch (const Pending&) {
    run.pending = true;
  }
}

void Graph::check_output(Run& run) {
  const jinja::Text& text = run.machine.output();
  const auto& loops = run.machine.deferred_loops();
  for (const jinja::DeferredLoop& loop : loops) {
    // Each iteration is checked by itself, and so can't see how its line began.
    if (changes_rules(run.fragment.root.syntax, std::string_view(text.string()).substr(0, loop.offset)))
      throw jinja::RunWhole{loop.loop->site,
                            "it starts within a map's line, or inside quotes or parentheses"};
  }
  for (std::size_t i = 0; i <= loops.size() && !text.spans().empty(); ++i) {
    const auto violation = check_escaping(run.fragment.root.syntax, text.string(), text.spans(),
                                          i == 0 ? 0 : loops[i - 1].offset,
                                          i == loops.size() ? text.string().size() : loops[i].offset);
    if (!violation) continue;
    const jinja::Machine::Mark mark = run.machine.writer_of(violation->offset, true);
    const jinja::Place& place = mark.statement->expressions[0].place;
    Error error = jinja::Machine::error_at(place, *mark.call,
                                           fmt::format("can't print '{}' into {}: {}", place.text(),
                                                       run.fragment.root.name, violation->message));
    const Origin inner = run.machine.subject_at(violation->offset);
    run.problem = make_problem(run.fragment, std::move(error), {violation->origin, inner},
                               inner == kAuthor ? run.subject() : inner);
    return;
  }
}

void Graph::set_reads(Fragment& fragment, Tracker::Reads& reads) {
  std::ranges::sort(reads);
  reads.erase(std::unique(reads.begin(), reads.end()), reads.end());
  Few<Dependency> dependencies(reads.size());
  for (std::size_t i = 0; i < reads.size(); ++i) {
    Dependency& dependency = dependencies[i];
    std::tie(dependency.on, dependency.aspect) = std::move(reads[i]);
    dependency.reader = &fragment;
    dependency.on->subscribe(dependency);
  }
  fragment.reads = std::move(dependencies);
}

void Graph::set_text(Fragment& fragment, Run& run) {
  Document& document = fragment.root.document;
  const std::string_view text = run.machine.output().string();
  const auto& loops = run.machine.deferred_loops();
  for (const Document::Handle piece : fragment.pieces) document.set(piece, "");
  boost::container::small_vector<Document::Handle, 2> pieces;
  for (std::size_t i = 0, begin = 0; i <= loops.size(); ++i) {
    const std::size_t end = i == loops.size() ? text.size() : loops[i].offset;
    if (end == begin) continue;
    std::string key = fragment.path(1);
    append_ordinal(key, 2 * i);
    document.set(pieces.emplace_back(document.piece(key)), text.substr(begin, end - begin));
    begin = end;
  }
  fragment.pieces = Few<Document::Handle>({pieces.data(), pieces.size()});
}

void Graph::set_loops(Fragment& fragment, std::vector<jinja::DeferredLoop>& found) {
  for (std::size_t i = found.size(); i < fragment.loops.size(); ++i) retract(*fragment.loops[i]);
  if (fragment.loops.size() != found.size()) {
    Few<std::unique_ptr<Loop>> resized(found.size());
    std::move(fragment.loops.begin(), fragment.loops.begin() + std::min(found.size(), fragment.loops.size()),
              resized.begin());
    fragment.loops = std::move(resized);
  }
  for (std::size_t i = 0; i < found.size(); ++i) {
    std::unique_ptr<Loop>& loop = fragment.loops[i];
    const CollectionPointer& collection = found[i].sequence.as<TrackedSequence>()->collection();
    if (!loop || loop->deferred.loop != found[i].loop || loop->collection() != collection) {
      if (loop) retract(*loop);
      loop = std::make_unique<Loop>(fragment, i, std::move(found[i]));
    } else if (loop->deferred.call != found[i].call ||
               !jinja::same_variables(found[i].loop->free, loop->deferred.scope, found[i].scope)) {
      tracker_.changed(loop.get());
      loop->deferred = std::move(found[i]);
      for (Fragment& child : loop->children) child.invalidate();
    }
  }
}

void Graph::set_effects(Fragment& fragment, std::span<Effect> effects) {
  for (const Effect& effect : fragment.effects) ledger_.remove(effect);
  fragment.effects = Few<Effect>(effects);
  for (const Effect& effect : fragment.effects) ledger_.add(effect);
}

/// Ends the state that the fragment's last run left it in.
void Graph::disturb(Fragment& fragment) {
  tracker_.changed(&fragment);
  if (tracker_.influence != nullptr) add_inputs(*tracker_.influence, fragment);
  waiting_.erase(&fragment);
  if (std::exchange(fragment.failed, false)) fragment.root.problems.erase(fragment.path());
}

void Graph::retract(Fragment& fragment) {
  disturb(fragment);
  for (const std::unique_ptr<Loop>& loop : std::exchange(fragment.loops, {})) retract(*loop);
  for (const Document::Handle piece : std::exchange(fragment.pieces, {}))
    fragment.root.document.set(piece, "");
  fragment.reads = {};
  if (fragment.root.table) fragment.root.table->replace(fragment.rows, {});
  set_effects(fragment, {});
}

void Graph::retract(Loop& loop) {
  if (tracker_.influence != nullptr) tracker_.influence->depend_on(loop.collection());
  loop.leave();
  for (Fragment& child : loop.children) {
    retract(child);
    tracker_.ended(&child);
  }
  tracker_.ended(&loop);
}

std::optional<Problem> Graph::first_problem() {
  for (const Root& root : roots_) {
    if (!root.problems.empty() && !rests_on_problems(root)) return root.problems.begin()->second;
  }
  const auto [newer, older] = ledger_.clash();
  if (newer == nullptr) return std::nullopt;
  Problem problem = make_problem(
      *newer->maker,
      newer->place->error(fmt::format("{} is made twice, with different content", newer->path.as_string())),
      {newer->object}, newer->object);
  problem.fragments.push_back(older->maker);
  return problem;
}

Origin Graph::subject_of(const Value& item) const {
  const bool is_object = item.is_map() && item.origin() != kAuthor &&
                         inputs_.object(item.origin()).values().data() == item.values().data();
  return is_object ? item.origin() : kAuthor;
}

void Graph::note_whole_run(const jinja::Place& place, jinja::Site site, const char* because,
                           const jinja::Sequence& sequence) const {
  if (!profiler_) return;
  const std::size_t items = static_cast<const TrackedSequence&>(sequence).collection()->visible_count();
  // An empty loop runs its `else` in place, which costs nothing.
  if (items > 0)
    profiler_->note_whole_run(place, because == nullptr ? whole_sites_.at(site) : because, items);
}

void Graph::run_filter(jinja::Site site, const std::function<void(jinja::Machine&)>& work) {
  const Tracker::Recording no_reads(tracker_, nullptr);
  jinja::Machine machine(program_, *this);
  ++steps_;
  try {
    work(machine);
  } catch (const UntrackedRead&) {
    whole_sites_.emplace(site, "the filter reads a tracked sequence for each item");
    outdated_ = true;
    jinja::raise("the filter reads a tracked sequence");
  }
}

}  // namespace tactile::render

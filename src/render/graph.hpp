#pragma once

#include <deque>
#include <optional>

#include "render/fragment.hpp"
#include "render/inputs/inputs.hpp"
#include "render/profiler.hpp"

namespace tactile::render {

/// Thrown by a read whose answer hasn't come yet.
struct Pending {};

/// A run in progress, or just ended: what the template's functions add to.
struct Run {
  Run(Fragment& running, jinja::Machine& idle) : fragment(running), machine(idle) {}
  /// With a machine of its own.
  Run(Fragment& running, std::unique_ptr<jinja::Machine> own) : Run(running, *own) {
    own_machine = std::move(own);
  }
  /// The object of the innermost loop that has one.
  [[nodiscard]] Origin subject() const;

  Fragment& fragment;
  jinja::Machine& machine;
  std::unique_ptr<jinja::Machine> own_machine;
  Tracker::Reads reads;
  std::vector<Table::Emission> emissions;
  std::vector<Effect> effects;
  std::optional<Problem> problem;
  bool pending = false;
};

/// All fragments, and the work of bringing them up to date.
class Graph final : public jinja::Host, public FilterRunner {
 public:
  Graph(jinja::Program& program, Tracker& tracker, Inputs& inputs, Ledger& ledger)
      : program_(program), tracker_(tracker), inputs_(inputs), ledger_(ledger) {}
  Graph(const Graph&) = delete;
  ~Graph() override;

  Root& add_table(std::string name, const jinja::Template& source);
  Root& add_file(std::string path, const jinja::Template& source, Syntax syntax);
  [[nodiscard]] std::deque<Root>& roots() { return roots_; }

  /// Runs fragments until none is out of date. Their errors become problems. Fails for a cycle of tables.
  Result<> settle();
  /// The problem to deal with first: one that no other can have caused.
  [[nodiscard]] std::optional<Problem> first_problem();
  /// The fragments that wait for a read, with the objects of the loops around that read.
  [[nodiscard]] const std::map<const Fragment*, std::vector<Origin>>& waiting() const { return waiting_; }
  /// Runs a fragment again without keeping anything.
  std::unique_ptr<Run> rehearse(Fragment& fragment);
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// Empty unless someone fills it.
  std::optional<Profiler>& profiler() { return profiler_; }

  /// For the template's functions.
  [[nodiscard]] Run& current() const { return *current_; }
  /// Brings a table up to date for the running fragment.
  Table& use(Root& table);

  [[nodiscard]] bool runs_whole(jinja::Site site) const override { return whole_sites_.contains(site); }
  [[nodiscard]] Origin subject_of(const Value& item) const override;
  void note_whole_run(const jinja::Place& place, jinja::Site site, const char* because,
                      const jinja::Sequence& sequence) const override;
  void run_filter(jinja::Site site, const std::function<void(jinja::Machine&)>& work) override;

 private:
  void settle(Root& root);
  void start_over();
  void refresh(Fragment& fragment);
  void run_and_keep(Fragment& fragment);
  void execute(Run& run);
  void check_output(Run& run);
  [[nodiscard]] Problem make_problem(const Fragment& fragment, Error error, std::vector<Origin> suspects,
                                     Origin subject) const;
  void set_reads(Fragment& fragment, Tracker::Reads& reads);
  void set_text(Fragment& fragment, Run& run);
  void set_loops(Fragment& fragment, std::vector<jinja::DeferredLoop>& found);
  void set_effects(Fragment& fragment, std::span<Effect> effects);
  void disturb(Fragment& fragment);
  void retract(Fragment& fragment);
  void retract(Loop& loop);

  jinja::Program& program_;
  Tracker& tracker_;
  Inputs& inputs_;
  Ledger& ledger_;
  std::deque<Root> roots_;
  std::map<const Fragment*, std::vector<Origin>> waiting_;
  /// Each with its reason.
  std::map<jinja::Site, const char*> whole_sites_;
  Run* current_ = nullptr;
  mutable std::optional<Profiler> profiler_;
  /// Nothing has run since the graph was last emptied.
  bool fresh_ = true;
  /// Some fragment relies on a filter that has since been found to need its whole input.
  bool outdated_ = false;
  std::uint64_t steps_ = 0;
};

/// Notes that a verdict rests on what `fragment` reads and on the loop that holds it.
void add_inputs(Influence& influence, const Fragment& fragment);

}  // namespace tactile::render

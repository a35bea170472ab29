#pragma once

#include <vector>

#include "jinja/program.hpp"
#include "jinja/scope.hpp"
#include "jinja/text.hpp"

namespace tactile::jinja {

/// A loop over a tracked sequence, whose iterations the host runs later, each by itself.
struct DeferredLoop {
  const Statement* loop;
  Value sequence;
  ScopePointer scope;
  /// Where in the output its text belongs.
  std::size_t offset;
  Call* call;
};

/// What a Machine asks of whoever provides the tracked sequences.
class Host {
 public:
  virtual ~Host() = default;
  /// Whether `site` has thrown RunWhole before.
  [[nodiscard]] virtual bool runs_whole(Site site) const = 0;
  /// The origin of `item` if it is a whole watched object, else kAuthor.
  [[nodiscard]] virtual Origin subject_of(const Value& item) const = 0;
  /// A loop, filter or slice goes through all of `sequence`. With a null `because`, `site` has thrown
  /// RunWhole.
  virtual void note_whole_run(const Place& /*place*/, Site /*site*/, const char* /*because*/,
                              const Sequence& /*sequence*/) const {}
};

/// Runs one template, or one iteration of a deferred loop. Throws Failure or RunWhole, and lets
/// the host's own exceptions through; after that, only its accessors may be used.
class Machine {
 public:
  /// The output from `offset` on was written by `statement`.
  struct Mark {
    std::size_t offset;
    const Statement* statement;
    const Call* call;
  };

  Machine(Program& program, const Host& host)
      : program_(program), host_(host), call_(program.calls().top()) {}
  /// Makes it as new, but for the memory that it has gathered.
  void clear();

  void run(const Template& source);
  void run_iteration(const DeferredLoop& deferred, const Value& item);

  [[nodiscard]] const Text& output() const { return output_; }
  /// The statement that wrote the output at `offset`. With `printed`, the last `{{ }}` up to there.
  [[nodiscard]] Mark writer_of(std::size_t offset, bool printed) const;
  std::vector<DeferredLoop>& deferred_loops() { return deferred_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  /// The objects of the loops that are running here, innermost last.
  [[nodiscard]] const std::vector<Origin>& subjects() const { return subjects_; }
  /// The object of the innermost loop that wrote the output at `offset`, of those that ran here.
  [[nodiscard]] Origin subject_at(std::size_t offset) const;
  /// Locates a failure, and names the filter or function that raised it.
  [[nodiscard]] Error describe(const Failure& failure) const;
  /// An error at a place that `call` leads to.
  static Error error_at(const Place& place, const Call& call, std::string message);
  /// What is running now.
  [[nodiscard]] const Place* place() const { return place_; }
  [[nodiscard]] Program& program() const { return program_; }

  /// Its text, or what it returns.
  Value capture_macro(const Macro& macro, const Arguments& arguments);
  /// The text of a recursive loop over `items`, one level down.
  Value capture_loop(const Statement& statement, const Value& items, const ScopePointer& outer,
                     std::size_t depth);
  /// The block of that name as the running template sees it, as a macro. Undefined if there is none.
  [[nodiscard]] Value find_block(std::string_view name, bool scoped = false) const;
  /// Counts work that a built-in does, against the step limit.
  void spend(std::uint64_t steps) {
    steps_ += steps;
    if (steps_ > kMaxStepsPerRun) raise("the template runs for more than {} steps", kMaxStepsPerRun);
  }

 private:
  enum class Flow : std::uint8_t { next, continue_loop, break_loop, returned };

  // Statements: machine.cpp.
  Flow execute(const Body& body);
  Flow execute(const Statement& statement);
  Flow execute_in(ScopePointer scope, const Body& body);
  void write(const Statement& statement, const Value& value);
  void print(const Statement& statement);
  void assign(const Expression& target, Value value);
  void set(Symbol symbol, Value value, const Statement* macro = nullptr);
  Flow with(const Statement& statement);
  ScopePointer open_scope(ScopePointer parent);
  /// Goes back to `outer`, and keeps the present scope for `open_scope` if nothing else holds it.
  void close_scope(ScopePointer outer);
  void mark(const Statement& statement) {
    if (capture_depth_ == 0) marks_.push_back({output_.string().size(), &statement, call_});
  }
  void write_text(const Statement& statement) {
    place_ = &statement.place;
    ++steps_;
    mark(statement);
    output_.append(statement.place.text());
  }
  template <typename Run>
  Value capture(const Run& run) {
    Text outer = std::exchange(output_, {});
    ++capture_depth_;
    run();
    --capture_depth_;
    return std::exchange(output_, std::move(outer)).finish();
  }
  /// Runs a call that the present place makes, of `macro` or else of a template.
  template <typename Run>
  void nested(const Statement* macro, const Run& run) {
    if (++call_depth_ > kMaxCallDepth) raise("macros and includes nest more than {} deep", kMaxCallDepth);
    Call* outer = std::exchange(call_, program_.calls().enter(call_, place_, macro));
    run();
    call_ = outer;
    --call_depth_;
  }

  // Macros: macros.cpp.
  void run_macro(const Macro& macro, const Arguments& arguments, const Value& caller = {});
  /// Sets `varargs` and `kwargs` if the macro reads them, and returns the other arguments.
  Arguments without_extras(const Statement& macro, Arguments arguments);
  void call_block(const Statement& statement);

  // Includes, imports and inheritance: composition.cpp.
  /// Returns its variables.
  ScopePointer run_template(const Template& source, ScopePointer parent);
  const Template* choose_template(const Statement& statement);
  void include(const Statement& statement);
  void import_module(const Statement& statement);
  void extend(const Statement& statement);
  void block(const Statement& statement);

  // Loops: loops.cpp.
  Flow loop(const Statement& statement);
  /// None if its iterations can run later. Null if the host knows why not.
  std::optional<const char*> whole_because(const Statement& statement, const Sequence& tracked) const;
  Flow run_loop(const Statement& statement, const Value& sequence, std::size_t depth);
  Sequence::Items loop_items(const Statement& statement, const Value& sequence);
  void begin_iteration(const Statement& statement, const ScopePointer& outer, const Sequence::Item& item);
  void end_iteration(const Sequence::Item& item);
  bool admits(const Statement& statement);

  // Expressions: evaluate.cpp.
  Value evaluate(const Expression& expression);
  /// Follows a path such as `a.b.c` through mappings without a copy, and notes its first origin. Else null.
  const Value* peek(const Expression& path, Origin& origin) const;
  Value evaluate_member(const Expression& expression);
  Value evaluate_container(const Expression& expression);
  Value evaluate_comparison(const Expression& expression);
  Value evaluate_filter(const Expression& expression);
  Value apply_filter(const Expression& expression, const Value& input, const Arguments& arguments);
  void evaluate_arguments(const Expression& call, Arguments& arguments);
  /// Calls anything but a macro. A macro is returned in `macro`, for the caller to print or capture.
  Value call_or_find_macro(const Expression& call, Arguments& arguments, Value& macro);
  void spread(const Value& more, bool named, Arguments& arguments);
  void require_defined(const Expression& expression, const Value& value) {
    if (value.is_undefined()) raise_undefined(expression);
  }

  // Errors: diagnosis.cpp.
  [[noreturn]] void raise_undefined(const Expression& expression);
  /// A near name for the first undefined part of a path such as `a.b.c`, as the end of a message.
  std::string hint_for(const Expression& path);

  Program& program_;
  const Host& host_;
  Call* call_;
  /// What the running template has said that it extends.
  const Template* parent_ = nullptr;
  ScopePointer scope_;
  std::vector<ScopePointer> spare_scopes_;
  Text output_;
  std::vector<Mark> marks_;
  std::vector<DeferredLoop> deferred_;
  std::vector<Origin> subjects_;
  std::vector<std::pair<std::size_t, Origin>> subject_changes_;
  /// The text of the `set` or `filter` block whose filters are running.
  Value captured_;
  /// On its way from a `return` to the macro's caller.
  std::optional<Value> returned_;
  std::size_t capture_depth_ = 0;
  std::size_t call_depth_ = 0;
  std::uint64_t steps_ = 0;
  const Place* place_ = nullptr;
  /// The filter, test or call that is running.
  const Expression* callee_ = nullptr;
};

}  // namespace tactile::jinja

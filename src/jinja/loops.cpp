#include <algorithm>

#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// The variable `loop`.
class Progress final : public Dynamic {
 public:
  /// What the iterations of one run share.
  struct Course {
    const Statement& loop;
    std::size_t depth;
    /// Of a recursive loop.
    ScopePointer outer;
    /// Holds the last arguments of `changed`.
    Value memory = editable(Value::map());
  };

  Progress(std::shared_ptr<const Course> course, const Sequence::Items& items, std::size_t index)
      : course_(std::move(course)),
        index_(index),
        length_(items.size()),
        previous_(index > 0 ? items[index - 1].value : Value()),
        next_(index + 1 < length_ ? items[index + 1].value : Value()) {}

  [[nodiscard]] std::string_view type_name() const override { return "loop"; }

  [[nodiscard]] Value attribute(Machine& /*machine*/, std::string_view name) const override {
    if (name == "index") return index_ + 1;
    if (name == "index0") return index_;
    if (name == "first") return index_ == 0;
    if (name == "last") return index_ + 1 == length_;
    if (name == "length") return length_;
    if (name == "revindex") return length_ - index_;
    if (name == "revindex0") return length_ - index_ - 1;
    if (name == "previtem") return previous_;
    if (name == "nextitem") return next_;
    if (name == "depth") return course_->depth + 1;
    if (name == "depth0") return course_->depth;
    return {};
  }

  Value call(Machine& machine, const Arguments& arguments) const override {
    if (!course_->loop.recursive) raise("only a `recursive` loop can be called");
    return machine.capture_loop(course_->loop, arguments.bind(1, "items")[0], course_->outer,
                                course_->depth + 1);
  }

  Value call_method(Machine& machine, std::string_view name, const Arguments& arguments) const override {
    const auto& given = arguments.positional;
    if (name != "cycle" && name != "changed") return Dynamic::call_method(machine, name, arguments);
    if (!arguments.named.empty()) raise("takes no named arguments");
    if (name == "cycle") {
      if (given.empty()) raise("needs at least one argument");
      return given[index_ % given.size()];
    }
    Value now = freeze(editable_list({given.begin(), given.end()}));
    check_edit(course_->memory, now);
    const bool changed = course_->memory["last"] != now;
    course_->memory.set_in_place("last", std::move(now));
    return changed;
  }

  [[nodiscard]] std::vector<Value> holdings() const override {
    std::vector<Value> held = {previous_, next_, course_->memory};
    for (ScopePointer level = course_->outer; level; level = level->parent)
      held.push_back(Value::make<Module>(level));
    return held;
  }

 private:
  std::shared_ptr<const Course> course_;
  std::size_t index_;
  std::size_t length_;
  Value previous_;
  Value next_;
};

}  // namespace

Machine::Flow Machine::loop(const Statement& statement) {
  Value sequence = evaluate(statement.expressions[1]);
  place_ = &statement.expressions[1].place;
  if (const Sequence* tracked = as_sequence(sequence)) {
    const auto because = whole_because(statement, *tracked);
    if (!because) {
      pin_variables(statement.free, scope_, statement.site);
      deferred_.push_back({&statement, std::move(sequence), scope_, output_.string().size(), call_});
      return Flow::next;
    }
    host_.note_whole_run(statement.place, statement.site, *because, *tracked);
  }
  return run_loop(statement, sequence, 0);
}

std::optional<const char*> Machine::whole_because(const Statement& statement, const Sequence& tracked) const {
  if (statement.whole_because != nullptr) return statement.whole_because;
  if (capture_depth_ > 0)
    return "its text is captured: by `set`, `filter`, `import` or a macro inside an expression";
  if (host_.runs_whole(statement.site)) return nullptr;
  if (statement.bodies.size() == 1) return std::nullopt;
  if (statement.sees_rejected) return "it has an `else`, and calls `rejected`";
  return tracked.empty() ? std::optional("it is empty") : std::nullopt;
}

Value Machine::capture_loop(const Statement& statement, const Value& items, const ScopePointer& outer,
                            std::size_t depth) {
  callee_ = nullptr;
  ScopePointer inner = std::exchange(scope_, outer);
  Value text = capture([&] { nested(&statement, [&] { run_loop(statement, items, depth); }); });
  scope_ = std::move(inner);
  return text;
}

Machine::Flow Machine::run_loop(const Statement& statement, const Value& sequence, std::size_t depth) {
  Sequence::Items items = loop_items(statement, sequence);
  ScopePointer outer = std::exchange(scope_, nullptr);
  std::shared_ptr<const Progress::Course> course;
  if (statement.counts) {
    course = std::make_shared<Progress::Course>(statement, depth, statement.recursive ? outer : nullptr);
    // `loop` counts only the items that pass the condition.
    const auto is_skipped = [&](const Sequence::Item& item) {
      begin_iteration(statement, outer, item);
      const bool admitted = admits(statement);
      end_iteration(item);
      return !admitted;
    };
    if (statement.expressions.size() > 2)
      items.erase(std::remove_if(items.begin(), items.end(), is_skipped), items.end());
  }
  bool ran = false;
  Flow flow = Flow::next;
  for (std::size_t i = 0; i < items.size() && flow != Flow::break_loop && flow != Flow::returned; ++i) {
    begin_iteration(statement, outer, items[i]);
    if (statement.counts) set(Vocabulary::kLoop, Value::make<Progress>(course, items, i));
    if (statement.counts || admits(statement)) {
      ran = true;
      flow = execute(statement.bodies[0]);
    }
    end_iteration(items[i]);
  }
  close_scope(std::move(outer));
  if (flow == Flow::returned) return flow;
  if (ran || statement.bodies.size() == 1) return Flow::next;
  return execute_in(child_of(scope_), statement.bodies[1]);
}

Sequence::Items Machine::loop_items(const Statement& statement, const Value& sequence) {
  if (const Sequence* tracked = as_sequence(sequence)) return tracked->items(statement.sees_rejected);
  Sequence::Items items;
  const auto add = [&](Value item) {
    const Origin subject = host_.subject_of(item);
    items.push_back({std::move(item), subject});
  };
  if (sequence.is_list()) {
    for (const Value& item : sequence.items()) add(sequence.inherit(item));
  } else {
    for (Value& item : iterate(sequence)) add(std::move(item));
  }
  return items;
}

void Machine::begin_iteration(const Statement& statement, const ScopePointer& outer,
                              const Sequence::Item& item) {
  spend(1);
  if (scope_ && scope_->use_count() == 1) {
    scope_->variables.clear();
  } else {
    scope_ = open_scope(outer);
  }
  if (item.subject != kAuthor) {
    subjects_.push_back(item.subject);
    if (capture_depth_ == 0) subject_changes_.emplace_back(output_.string().size(), item.subject);
  }
  assign(statement.expressions[0], item.value);
}

void Machine::end_iteration(const Sequence::Item& item) {
  if (item.subject == kAuthor) return;
  subjects_.pop_back();
  if (capture_depth_ == 0)
    subject_changes_.emplace_back(output_.string().size(), subjects_.empty() ? kAuthor : subjects_.back());
}

bool Machine::admits(const Statement& statement) {
  return statement.expressions.size() < 3 || truth(evaluate(statement.expressions[2]));
}

void Machine::run_iteration(const DeferredLoop& deferred, const Value& item) {
  place_ = &deferred.loop->place;
  call_ = deferred.call;
  begin_iteration(*deferred.loop, deferred.scope, {item, kAuthor});
  if (admits(*deferred.loop)) execute(deferred.loop->bodies[0]);
}

Origin Machine::subject_at(std::size_t offset) const {
  const auto after =
      std::ranges::upper_bound(subject_changes_, offset, {}, &std::pair<std::size_t, Origin>::first);
  return after == subject_changes_.begin() ? kAuthor : std::prev(after)->second;
}

}  // namespace tactile::jinja

#include <algorithm>

#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// The variable `loop`.
class Progress final : public Dynamic {
 public:
  Progress(const std::vector<Sequence::Item>& items, std::size_t index)
      : index_(index),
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
    return {};
  }

 private:
  std::size_t index_;
  std::size_t length_;
  Value previous_;
  Value next_;
};

}  // namespace

Machine::Flow Machine::loop(const Statement& statement) {
  Value sequence = evaluate(statement.expressions[1]);
  place_ = &statement.expressions[1].place;
  const bool has_else = statement.bodies.size() > 1;
  const Sequence* tracked = as_sequence(sequence);
  if (tracked != nullptr && !statement.whole && capture_depth_ == 0 && !host_.runs_whole(statement.site) &&
      !(has_else && (statement.sees_rejected || tracked->empty()))) {
    pin_variables(statement.free, scope_, statement.site);
    deferred_.push_back({&statement, std::move(sequence), scope_, output_.string().size()});
    return Flow::next;
  }

  std::vector<Sequence::Item> items = loop_items(statement, sequence);
  ScopePointer outer = std::exchange(scope_, nullptr);
  if (statement.counts) {
    // `loop` counts only the items that pass the condition.
    std::erase_if(items, [&](const Sequence::Item& item) {
      begin_iteration(statement, outer, item);
      const bool admitted = admits(statement);
      end_iteration(item);
      return !admitted;
    });
  }
  bool ran = false;
  Flow flow = Flow::next;
  for (std::size_t i = 0; i < items.size() && flow != Flow::break_loop; ++i) {
    begin_iteration(statement, outer, items[i]);
    if (statement.counts) set(Vocabulary::kLoop, Value::make<Progress>(items, i));
    if (statement.counts || admits(statement)) {
      ran = true;
      flow = execute(statement.bodies[0]);
    }
    end_iteration(items[i]);
  }
  scope_ = std::move(outer);
  if (ran || !has_else) return Flow::next;
  return execute_in(std::make_shared<Scope>(Scope{.parent = scope_}), statement.bodies[1]);
}

std::vector<Sequence::Item> Machine::loop_items(const Statement& statement, const Value& sequence) {
  if (const Sequence* tracked = as_sequence(sequence)) return tracked->items(statement.sees_rejected);
  std::vector<Sequence::Item> items;
  for (Value& item : iterate(sequence)) {
    const Origin subject = host_.subject_of(item);
    items.push_back({std::move(item), subject});
  }
  return items;
}

void Machine::begin_iteration(const Statement& statement, const ScopePointer& outer,
                              const Sequence::Item& item) {
  spend(1);
  if (scope_.use_count() == 1) {
    scope_->variables.clear();
  } else {
    scope_ = std::make_shared<Scope>(Scope{.parent = outer});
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
  begin_iteration(*deferred.loop, deferred.scope, {item, kAuthor});
  if (admits(*deferred.loop)) execute(deferred.loop->bodies[0]);
}

Origin Machine::subject_at(std::size_t offset) const {
  const auto after =
      std::ranges::upper_bound(subject_changes_, offset, {}, &std::pair<std::size_t, Origin>::first);
  return after == subject_changes_.begin() ? kAuthor : std::prev(after)->second;
}

}  // namespace tactile::jinja

#include "jinja/machine.hpp"

#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

using Kind = Statement::Kind;

}  // namespace

void Machine::clear() {
  call_ = program_.calls().top();
  parent_ = nullptr;
  close_scope(nullptr);
  output_.clear();
  marks_.clear();
  deferred_.clear();
  subjects_.clear();
  subject_changes_.clear();
  captured_ = {};
  returned_.reset();
  capture_depth_ = call_depth_ = steps_ = 0;
  place_ = nullptr;
  callee_ = nullptr;
}

void Machine::run(const Template& source) { run_template(source, nullptr); }

Machine::Mark Machine::writer_of(std::size_t offset, bool printed) const {
  const auto last = std::make_reverse_iterator(std::ranges::upper_bound(marks_, offset, {}, &Mark::offset));
  return *std::find_if(last, marks_.rend(),
                       [&](const Mark& mark) { return !printed || mark.statement->kind == Kind::print; });
}

Machine::Flow Machine::execute(const Body& body) {
  for (const Statement& statement : body) {
    if (statement.kind == Kind::text && !statement.after_extends) {
      write_text(statement);
    } else if (const Flow flow = execute(statement); flow != Flow::next)
      return flow;
  }
  return Flow::next;
}

ScopePointer Machine::open_scope(ScopePointer parent) {
  if (spare_scopes_.empty()) return child_of(std::move(parent));
  ScopePointer scope = std::move(spare_scopes_.back());
  spare_scopes_.pop_back();
  scope->parent = std::move(parent);
  return scope;
}

void Machine::close_scope(ScopePointer outer) {
  scope_.swap(outer);
  // A loop might keep a spare one for good, so none has more room than usual.
  if (!outer || outer->use_count() > 1 || outer->variables.capacity() > Scope::kUsualVariables) return;
  outer->variables.clear();
  outer->parent = nullptr;
  spare_scopes_.push_back(std::move(outer));
}

Machine::Flow Machine::execute_in(ScopePointer scope, const Body& body) {
  ScopePointer outer = std::exchange(scope_, std::move(scope));
  const Flow flow = execute(body);
  scope_ = std::move(outer);
  return flow;
}

Machine::Flow Machine::execute(const Statement& statement) {
  place_ = &statement.place;
  spend(1);
  // A loop still runs, for what it sets and does.
  if (statement.after_extends && parent_ != nullptr && statement.kind != Kind::loop) return Flow::next;
  if (!statement.bodies.empty() && (statement.kind == Kind::print || statement.kind == Kind::assign)) {
    captured_ = capture([&] { execute_in(child_of(scope_), statement.bodies[0]); });
  }
  switch (statement.kind) {
    case Kind::text:
      write_text(statement);
      break;
    case Kind::print:
      print(statement);
      break;
    case Kind::discard:
      evaluate(statement.expressions[0]);
      break;
    case Kind::branch:
      for (std::size_t i = 0; i < statement.bodies.size(); ++i) {
        if (i == statement.expressions.size() || truth(evaluate(statement.expressions[i]))) {
          return execute(statement.bodies[i]);
        }
      }
      break;
    case Kind::loop:
      return loop(statement);
    case Kind::assign:
      assign(statement.expressions[0], evaluate(statement.expressions[1]));
      break;
    case Kind::with:
      return with(statement);
    case Kind::macro:
      set(statement.symbol, {}, &statement);
      break;
    case Kind::call_block:
      call_block(statement);
      break;
    case Kind::block:
      block(statement);
      break;
    case Kind::extends:
      extend(statement);
      break;
    case Kind::include:
    case Kind::include_glob:
      include(statement);
      break;
    case Kind::import:
    case Kind::import_from:
      import_module(statement);
      break;
    case Kind::break_loop:
      return Flow::break_loop;
    case Kind::continue_loop:
      return Flow::continue_loop;
    case Kind::return_value:
      returned_ = evaluate(statement.expressions[0]);
      return Flow::returned;
  }
  return Flow::next;
}

void Machine::write(const Statement& statement, const Value& value) {
  require_defined(statement.expressions[0], value);
  place_ = &statement.place;
  mark(statement);
  if (value.is_string() || value.is_int()) return output_.print(value);
  output_.print(freeze(value));
}

void Machine::print(const Statement& statement) {
  const Expression& expression = statement.expressions[0];
  if (expression.kind == Expression::Kind::conditional) {
    const Expression* chosen = &expression;
    while (chosen->kind == Expression::Kind::conditional)
      chosen = &chosen->operands[truth(evaluate(chosen->operands[0])) ? 1 : 2];
    // A missing `else` prints nothing, though other undefined values are errors.
    if (chosen->kind == Expression::Kind::constant && chosen->value.is_undefined()) return;
    return write(statement, evaluate(*chosen));
  }
  Origin origin = kAuthor;
  if (const Value* found = peek(expression, origin); found != nullptr && !found->is_undefined()) {
    if (origin == kAuthor || !found->is_string())
      return write(statement, origin == kAuthor ? *found : found->with_origin(origin));
    mark(statement);
    return output_.append(found->as_string(), origin);
  }
  if (expression.kind != Expression::Kind::call) return write(statement, evaluate(expression));

  // A macro writes straight to the output, so that its loops can be deferred.
  Arguments arguments;
  Value macro;
  const Value result = call_or_find_macro(expression, arguments, macro);
  if (macro.is_undefined()) return write(statement, result);
  const auto& callee = *static_cast<const Macro*>(macro.as_object());
  if (callee.definition.returns) return write(statement, capture_macro(callee, arguments));
  run_macro(callee, arguments);
}

void Machine::assign(const Expression& target, Value value) {
  if (target.kind == Expression::Kind::variable) return set(target.symbol, std::move(value));
  if (target.kind == Expression::Kind::member) {
    const Value owner = evaluate(target.operands[0]);
    const auto* space = owner.as<Namespace>();
    place_ = &target.place;
    if (space == nullptr)
      raise("only a namespace's fields can be set, and this is of type {}", type_name(owner));
    check_edit(space->members, value);
    return space->members.set_in_place(target.operands[1].value, std::move(value));
  }
  place_ = &target.place;
  std::vector<Value> parts = iterate(value);
  if (parts.size() != target.operands.size()) {
    raise("can't unpack {} values into {} names", parts.size(), target.operands.size());
  }
  for (std::size_t i = 0; i < parts.size(); ++i) assign(target.operands[i], std::move(parts[i]));
}

void Machine::set(Symbol symbol, Value value, const Statement* macro) {
  if (value.level() > 2 * kMaxValueNesting) nests_too_deeply();
  if (scope_->use_count() > 1) scope_ = new Scope(*scope_);
  for (Scope::Variable& variable : scope_->variables) {
    if (variable.symbol != symbol) continue;
    variable = {symbol, macro, std::move(value)};
    return;
  }
  scope_->variables.push_back({symbol, macro, std::move(value)});
}

Machine::Flow Machine::with(const Statement& statement) {
  boost::container::small_vector<Value, 4> values;
  for (std::size_t i = 1; i < statement.expressions.size(); i += 2)
    values.push_back(evaluate(statement.expressions[i]));
  ScopePointer outer = std::exchange(scope_, child_of(scope_));
  for (std::size_t i = 0; i < values.size(); ++i) assign(statement.expressions[2 * i], std::move(values[i]));
  const Flow flow = execute(statement.bodies[0]);
  scope_ = std::move(outer);
  return flow;
}

}  // namespace tactile::jinja

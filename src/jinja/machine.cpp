#include "jinja/machine.hpp"

#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

using Kind = Statement::Kind;

ScopePointer child_of(ScopePointer parent) {
  return std::make_shared<Scope>(Scope{.parent = std::move(parent)});
}

}  // namespace

template <typename Run>
Value Machine::capture(const Run& run) {
  Text outer = std::exchange(output_, {});
  ++capture_depth_;
  run();
  --capture_depth_;
  return std::exchange(output_, std::move(outer)).finish();
}

template <typename Run>
void Machine::nested(const Run& run) {
  if (++call_depth_ > kMaxCallDepth) raise("macros and includes nest more than {} deep", kMaxCallDepth);
  run();
  --call_depth_;
}

void Machine::run(const Template& source) { execute_in(child_of(nullptr), source.body); }

Error Machine::describe(const Failure& failure) const {
  Error error{failure.message, place_ == nullptr ? Position() : place_->position()};
  if (callee_ == nullptr) return error;
  const bool is_call = callee_->kind == Expression::Kind::call;
  const std::string_view name = is_call ? callee_->operands[0].place.text() : callee_->filter->name;
  return name == "fail" ? error : error.within("{}", name);
}

Machine::Mark Machine::writer_of(std::size_t offset, bool printed) const {
  return *std::find_if(marks_.rbegin(), marks_.rend(), [&](const Mark& mark) {
    return mark.offset <= offset && (!printed || mark.statement->kind == Kind::print);
  });
}

Machine::Flow Machine::execute(const Body& body) {
  for (const Statement& statement : body) {
    if (const Flow flow = execute(statement); flow != Flow::next) return flow;
  }
  return Flow::next;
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
  if (!statement.bodies.empty() && (statement.kind == Kind::print || statement.kind == Kind::assign)) {
    captured_ = capture([&] { execute_in(child_of(scope_), statement.bodies[0]); });
  }
  switch (statement.kind) {
    case Kind::text:
      if (capture_depth_ == 0) marks_.push_back({output_.string().size(), &statement});
      output_.append(statement.place.text());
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
  }
  return Flow::next;
}

void Machine::write(const Statement& statement, const Value& value) {
  require_defined(statement.expressions[0], value);
  place_ = &statement.place;
  if (capture_depth_ == 0) marks_.push_back({output_.string().size(), &statement});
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
  if (expression.kind != Expression::Kind::call) return write(statement, evaluate(expression));

  // A macro writes straight to the output, so that its loops can be deferred.
  Arguments arguments;
  Value macro;
  const Value result = call_or_find_macro(expression, arguments, macro);
  if (macro.is_undefined()) return write(statement, result);
  run_macro(*static_cast<const Macro*>(macro.as_object()), arguments);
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
  if (scope_.use_count() > 1) scope_ = std::make_shared<Scope>(*scope_);
  for (Scope::Variable& variable : scope_->variables) {
    if (variable.symbol != symbol) continue;
    variable = {symbol, macro, std::move(value)};
    return;
  }
  scope_->variables.push_back({symbol, macro, std::move(value)});
}

Machine::Flow Machine::with(const Statement& statement) {
  ScopePointer inner = child_of(scope_);
  for (std::size_t i = 0; i < statement.expressions.size(); i += 2) {
    inner->variables.push_back(
        {statement.expressions[i].symbol, nullptr, evaluate(statement.expressions[i + 1])});
  }
  return execute_in(std::move(inner), statement.bodies[0]);
}

void Machine::run_macro(const Macro& macro, const Arguments& arguments, const Value& caller) {
  const Statement& definition = macro.definition;
  const std::size_t count = definition.parameters.size();
  boost::container::small_vector<Value, 6> values(count);
  arguments.bind_into({values.data(), count}, definition.parameter_names, 0);
  callee_ = nullptr;

  ScopePointer outer = std::exchange(scope_, child_of(macro.scope));
  if (!caller.is_undefined()) set(Vocabulary::kCaller, caller);
  const std::size_t first_default = count - definition.expressions.size();
  nested([&] {
    for (std::size_t i = 0; i < count; ++i) {
      const auto names_it = [&](const auto& named) { return named.first == definition.parameter_names[i]; };
      if (i >= first_default && i >= arguments.positional.size() &&
          std::ranges::none_of(arguments.named, names_it)) {
        values[i] = evaluate(definition.expressions[i - first_default]);
      }
      set(definition.parameters[i], std::move(values[i]));
    }
    execute(definition.bodies[0]);
  });
  scope_ = std::move(outer);
}

Value Machine::capture_macro(const Macro& macro, const Arguments& arguments) {
  return capture([&] { run_macro(macro, arguments); });
}

void Machine::call_block(const Statement& statement) {
  Arguments arguments;
  Value macro;
  call_or_find_macro(statement.expressions[0], arguments, macro);
  if (macro.is_undefined()) raise("'call' needs a macro");
  run_macro(*macro.as<Macro>(), arguments, Value::make<Macro>(statement.bodies[0][0], scope_));
}

const Template* Machine::choose_template(const Statement& statement) {
  if (!statement.templates.empty()) return statement.templates[0];
  const Value name = evaluate(statement.expressions[0]);
  const Template* found = program_.find(name.as_string());
  if (found == nullptr && !statement.ignore_missing) {
    throw Failure{fmt::format("there is no snippet '{}'", to_text(name).as_string()), source_of(name)};
  }
  return found;
}

void Machine::include(const Statement& statement) {
  const auto run_snippet = [&](const Template& snippet) {
    nested([&] { execute_in(child_of(statement.with_context ? scope_ : nullptr), snippet.body); });
  };
  if (statement.kind == Kind::include_glob) {
    for (const Template* snippet : statement.templates) run_snippet(*snippet);
  } else if (const Template* snippet = choose_template(statement)) {
    run_snippet(*snippet);
  }
}

ScopePointer Machine::run_module(const Template& module, ScopePointer parent) {
  ScopePointer outer = std::exchange(scope_, child_of(std::move(parent)));
  capture([&] { nested([&] { execute(module.body); }); });
  return std::exchange(scope_, std::move(outer));
}

void Machine::import_module(const Statement& statement) {
  const Template& module = *choose_template(statement);
  ScopePointer own;
  ScopePointer& exports =
      module.only_macros && !statement.with_context ? program_.shared_module(module) : own;
  if (!exports) exports = run_module(module, statement.with_context ? scope_ : nullptr);
  if (statement.kind == Kind::import) return set(statement.symbol, Value::make<Module>(exports));

  for (std::size_t i = 1; i < statement.expressions.size(); i += 2) {
    const Expression& name = statement.expressions[i];
    place_ = &name.place;
    std::optional<Value> exported = lookup(exports, name.symbol);
    if (!exported) raise("the snippet defines no '{}'", name.place.text());
    set(statement.expressions[i + 1].symbol, *std::move(exported));
  }
}

}  // namespace tactile::jinja

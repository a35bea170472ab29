#include "jinja/builtins/builtins.hpp"
#include "jinja/comparing.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

using Kind = Expression::Kind;

constexpr std::uint64_t kComparisonsPerStep = 4;

/// A list of which outside data has left nothing is outside too, since to join it would drop a word.
void keep_origin_if_empty(Value& result, const Value& input) {
  if (result.is_list() && result.items().empty() && result.origin() == kAuthor)
    result = result.with_origin(source_of(input));
}

/// Whether a filter with these arguments depends on nothing but its input.
bool is_data(const Arguments& arguments) {
  const auto data = [](const Value& value) { return value.as_object() == nullptr; };
  return std::ranges::all_of(arguments.positional, data) &&
         std::ranges::all_of(arguments.named, data, &std::pair<std::string_view, Value>::second);
}

/// For a final class. It is much quicker than a dynamic_cast that fails.
template <typename T>
bool is_exactly(const Value& value) {
  const Object* object = value.as_object();
  return object != nullptr && typeid(*object) == typeid(T);
}

void make_plain(Value& value) {
  if (as_sequence(value) != nullptr) value = plain(value);
}

}  // namespace

Value Machine::evaluate(const Expression& expression) {
  ++steps_;
  const std::vector<Expression>& operands = expression.operands;
  switch (expression.kind) {
    case Kind::constant:
      return expression.value;
    case Kind::variable:
      if (std::optional<Value> local = lookup(scope_, expression.symbol)) return *std::move(local);
      return program_.global(expression.symbol);
    case Kind::list:
    case Kind::map:
      return evaluate_container(expression);
    case Kind::member:
      return evaluate_member(expression);
    case Kind::slice: {
      const Value whole = evaluate(operands[0]);
      if (const Sequence* tracked = as_sequence(whole))
        host_.note_whole_run(expression.place, expression.site, "it is a slice", *tracked);
      const std::array parts = {plain(whole), evaluate(operands[1]), evaluate(operands[2]),
                                evaluate(operands[3])};
      place_ = &expression.place;
      Value part = slice(parts[0], parts[1], parts[2], parts[3]);
      spend(weight(part));
      return part;
    }
    case Kind::call: {
      Arguments arguments;
      Value macro;
      Value result = call_or_find_macro(expression, arguments, macro);
      return macro.is_undefined() ? result : as_dynamic(macro)->call(*this, arguments);
    }
    case Kind::filter:
    case Kind::test:
      return evaluate_filter(expression);
    case Kind::negation:
      return !truth(evaluate(operands[0]));
    case Kind::sign: {
      const Value number = evaluate(operands[0]);
      require_defined(operands[0], number);
      place_ = &expression.place;
      // Negative zero is the one real from which both signs come out right.
      return apply(expression.operators[0], number.is_real() ? Value(-0.0) : Value(0), number);
    }
    case Kind::conjunction:
    case Kind::disjunction:
      for (std::size_t i = 0; i + 1 < operands.size(); ++i) {
        Value value = evaluate(operands[i]);
        if (truth(value) == (expression.kind == Kind::disjunction)) return value;
      }
      return evaluate(operands.back());
    case Kind::binary: {
      const std::array sides = {evaluate(operands[0]), evaluate(operands[1])};
      require_defined(operands[0], sides[0]);
      require_defined(operands[1], sides[1]);
      place_ = &expression.place;
      Value result = apply(expression.operators[0], sides[0], sides[1]);
      spend(weight(result));
      return result;
    }
    case Kind::comparison:
      return evaluate_comparison(expression);
    case Kind::concatenation: {
      Text text;
      for (const Expression& operand : operands) {
        const Value part = evaluate(operand);
        require_defined(operand, part);
        text.print(freeze(part));
      }
      spend(text.string().size() / kBytesPerStep);
      return text.finish();
    }
    case Kind::conditional:
      return evaluate(operands[truth(evaluate(operands[0])) ? 1 : 2]);
    case Kind::captured:
      return std::move(captured_);
  }
  return {};
}

const Value* Machine::peek(const Expression& path, Origin& origin) const {
  if (path.kind == Kind::variable) {
    for (const Scope* level = scope_.get(); level != nullptr; level = level->parent.get()) {
      for (const Scope::Variable& variable : level->variables) {
        if (variable.symbol == path.symbol) return &variable.value;
      }
    }
    return &program_.global(path.symbol);
  }
  if (path.kind != Kind::member || !path.operands[1].value.is_string()) return nullptr;
  const Value* object = peek(path.operands[0], origin);
  if (object == nullptr) return nullptr;
  if (origin == kAuthor) origin = object->origin();
  return object->find(path.operands[1].value);
}

Value Machine::evaluate_member(const Expression& expression) {
  Origin origin = kAuthor;
  if (const Value* found = peek(expression, origin))
    return origin == kAuthor ? *found : found->with_origin(origin);
  const Value object = evaluate(expression.operands[0]);
  const Expression& key = expression.operands[1];
  if (key.value.is_string() && object.is_map()) return object.inherit(object[key.value.as_string()]);
  const Value name = evaluate(key);
  place_ = &expression.place;
  return member(*this, object, name);
}

Value Machine::evaluate_container(const Expression& expression) {
  boost::container::small_vector<Value, 8> parts;
  for (const Expression& operand : expression.operands) parts.push_back(evaluate(operand));
  const std::span<Value> moved(parts.data(), parts.size());
  if (expression.kind == Kind::list) return editable(Value::list(moved));
  if (expression.value.is_map()) return editable(Value::map_like(expression.value, moved));
  Value map = editable(Value::map());
  for (std::size_t i = 0; i < parts.size(); i += 2) {
    require_defined(expression.operands[i], parts[i]);
    map.set_in_place(freeze(parts[i]), std::move(parts[i + 1]));
  }
  return map;
}

Value Machine::evaluate_comparison(const Expression& expression) {
  Value left = evaluate(expression.operands[0]);
  for (std::size_t i = 0; i < expression.operators.size(); ++i) {
    Value right = evaluate(expression.operands[i + 1]);
    place_ = &expression.place;
    // A mapping is searched by its index.
    if (!right.is_map()) spend(weight(right) / kComparisonsPerStep);
    spend_on_comparing(*this, expression.operators[i], left, right);
    if (!apply(expression.operators[i], left, right).as_bool()) return false;
    left = std::move(right);
  }
  return true;
}

void Machine::evaluate_arguments(const Expression& call, Arguments& arguments) {
  const std::size_t first_named = call.operands.size() - call.keywords.size();
  for (std::size_t i = 1; i < call.operands.size(); ++i) {
    if (i < first_named) {
      const Expression& operand = call.operands[i];
      arguments.positional.push_back(operand.kind == Kind::constant ? operand.value : evaluate(operand));
    } else if (const std::string& name = call.keywords[i - first_named]; name[0] != '*') {
      arguments.named.emplace_back(name, evaluate(call.operands[i]));
    } else {
      const Value more = evaluate(call.operands[i]);
      place_ = &call.operands[i].place;
      spread(more, name == "**", arguments);
    }
  }
  place_ = &call.place;
  callee_ = &call;
}

void Machine::spread(const Value& more, bool named, Arguments& arguments) {
  if (named && !more.is_map() && !more.is_undefined()) raise("`**` needs a mapping, not {}", type_name(more));
  for (Value& item : iterate(more)) {
    spend(1);
    if (!named) {
      arguments.positional.push_back(std::move(item));
      continue;
    }
    // A name has no origin, and `kwargs` or `dict` would hand it back as the author's text.
    if (!item.is_string() || source_of(item) != kAuthor)
      throw Failure{"the keys for `**` must be strings, and no outside text", source_of(item)};
    const std::string_view name = program_.keep(item.as_string());
    if (std::ranges::count(arguments.named, name, &std::pair<std::string_view, Value>::first) > 0)
      raise("the argument '{}' is given twice", name);
    spend(arguments.named.size());
    arguments.named.emplace_back(name, more.inherit(more[name]));
  }
}

Value Machine::evaluate_filter(const Expression& expression) {
  Value input = evaluate(expression.operands[0]);
  const Filter& filter = *expression.filter;
  const Sequence* tracked = filter.tracking == Filter::Tracking::untouched ? nullptr : as_sequence(input);
  if (expression.fixed_arguments && tracked == nullptr)
    return apply_filter(expression, input, *expression.fixed_arguments);

  Arguments arguments;
  evaluate_arguments(expression, arguments);
  if (filter.tracking == Filter::Tracking::untouched) return apply_filter(expression, input, arguments);
  if (tracked != nullptr) {
    const char* because = filter.tracking == Filter::Tracking::whole ? "the filter needs all the items"
                          : is_data(arguments) ? nullptr
                                               : "an argument of the filter is not plain data";
    if (because == nullptr && !host_.runs_whole(expression.site)) {
      for (Value& value : arguments.positional) value = freeze(value);
      for (auto& [name, value] : arguments.named) value = freeze(value);
      Value view = tracked->refine({&filter, std::move(arguments), expression.site});
      callee_ = nullptr;
      return view;
    }
    host_.note_whole_run(expression.place, expression.site, because, *tracked);
    input = tracked->list();
  }
  for (Value& value : arguments.positional) make_plain(value);
  for (auto& [name, value] : arguments.named) make_plain(value);
  return apply_filter(expression, input, arguments);
}

Value Machine::apply_filter(const Expression& expression, const Value& input, const Arguments& arguments) {
  place_ = &expression.place;
  callee_ = &expression;
  const Filter::Tracking tracking = expression.filter->tracking;
  if (tracking != Filter::Tracking::untouched) spend(weight(input));
  Value result = expression.filter->apply(*this, input, arguments);
  if (tracking != Filter::Tracking::untouched) {
    spend(weight(result));
    // A copy is there to be filled by its author.
    if (tracking != Filter::Tracking::copy) keep_origin_if_empty(result, input);
  }
  callee_ = nullptr;
  return result;
}

Value Machine::call_or_find_macro(const Expression& call, Arguments& arguments, Value& macro) {
  const Expression& callee = call.operands[0];
  const bool is_method = callee.kind == Kind::member && callee.operands[1].value.is_string();
  Value target = evaluate(is_method ? callee.operands[0] : callee);
  evaluate_arguments(call, arguments);

  Value result;
  const std::string_view name = is_method ? callee.operands[1].value.as_string() : "";
  // Data never hides a method: an annotation named "get" must not break `annotations.get()`.
  if (is_method && target[name].as_object() == nullptr && !is_exactly<Module>(target)) {
    result = call_method(*this, target, name, arguments);
    if (name != "copy") keep_origin_if_empty(result, target);
  } else {
    if (is_method) target = member(*this, target, name);
    if (is_exactly<Macro>(target)) {
      macro = std::move(target);
      return {};
    }
    if (target.is_undefined()) {
      const std::string hint = hint_for(callee);
      place_ = &call.place;
      raise("there is no such macro or function{}", hint);
    }
    if (as_dynamic(target) == nullptr) raise("a value of type {} can't be called", type_name(target));
    result = as_dynamic(target)->call(*this, arguments);
  }
  callee_ = nullptr;
  return result;
}

}  // namespace tactile::jinja

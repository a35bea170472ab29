#include "jinja/syntax/expression_parser.hpp"

#include <algorithm>

#include "core/spelling.hpp"
#include "jinja/arguments.hpp"

namespace tactile::jinja {
namespace {

Expression constant(Place place, Value value) { return {.place = place, .value = std::move(value)}; }

void fix_arguments(Expression& filter) {
  Arguments fixed;
  for (const Expression& operand : std::span(filter.operands).subspan(1)) {
    if (operand.kind != Expression::Kind::constant || !filter.keywords.empty()) return;
    fixed.positional.push_back(operand.value);
  }
  filter.fixed_arguments = std::make_shared<const Arguments>(std::move(fixed));
}

[[noreturn]] void too_deep(Place place) {
  throw SyntaxError{place, fmt::format("the template nests more than {} levels deep", kMaxNesting)};
}

}  // namespace

void unknown(std::string_view what, Place name, std::span<const std::string_view> known) {
  throw SyntaxError{
      name, fmt::format("there is no {} '{}'{}", what, name.text(), did_you_mean(name.text(), known))};
}

ExpressionParser::Level::Level(ExpressionParser& parser) : depth_(parser.depth_) {
  if (depth_ == kMaxNesting) too_deep(parser.peek().place);
  ++depth_;
}

ExpressionParser::ExpressionParser(const Template& source, Vocabulary& vocabulary)
    : vocabulary_(vocabulary), tokens_(tokenize(source)) {}

const Token& ExpressionParser::peek(std::size_t ahead) const {
  return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
}

const Token& ExpressionParser::take() {
  const Token& token = peek();
  if (token.kind != Token::Kind::end) ++at_;
  return token;
}

bool ExpressionParser::sees(std::string_view word, std::size_t ahead) const {
  const Token& token = peek(ahead);
  return (token.kind == Token::Kind::name || token.kind == Token::Kind::sign) && token.place.text() == word;
}

bool ExpressionParser::accept(std::string_view word) {
  if (!sees(word)) return false;
  take();
  return true;
}

void ExpressionParser::expect(std::string_view word) {
  if (!accept(word)) refuse(fmt::format("'{}'", word));
}

const Token& ExpressionParser::expect(Token::Kind kind, std::string_view description) {
  if (peek().kind != kind) refuse(description);
  return take();
}

void ExpressionParser::refuse(std::string_view expected) const {
  throw SyntaxError{peek().place, fmt::format("expected {}, but found '{}'", expected, peek().place.text())};
}

template <typename... Operands>
Expression ExpressionParser::node(Kind kind, Place start, Operands... operands) {
  Expression made{.kind = kind, .place = start};
  (made.operands.push_back(std::move(operands)), ...);
  return finish(std::move(made));
}

Expression ExpressionParser::finish(Expression expression) const {
  expression.place.end = tokens_[at_ - 1].place.end;
  for (const Expression& operand : expression.operands) {
    expression.height = std::max(expression.height, operand.height + 1);
  }
  if (expression.height > kMaxNesting) too_deep(expression.place);
  return expression;
}

Expression ExpressionParser::tuple(bool allow_conditional) {
  const auto item = [&] { return allow_conditional ? expression() : disjunction(); };
  Expression first = item();
  if (!sees(",")) return first;
  const Place start = first.place;
  Expression list = node(Kind::list, start, std::move(first));
  while (accept(",") && !sees(")") && peek().kind != Token::Kind::block_end &&
         peek().kind != Token::Kind::print_end) {
    list.operands.push_back(item());
  }
  return finish(std::move(list));
}

Expression ExpressionParser::expression() {
  const Level level(*this);
  const Place start = peek().place;
  Expression value = disjunction();
  while (accept("if")) {
    Expression condition = disjunction();
    Expression otherwise = accept("else") ? expression() : constant(start, {});
    value = node(Kind::conditional, start, std::move(condition), std::move(value), std::move(otherwise));
  }
  return value;
}

Expression ExpressionParser::chain(std::string_view word, Kind kind,
                                   Expression (ExpressionParser::*operand)()) {
  const Place start = peek().place;
  Expression first = (this->*operand)();
  if (!sees(word)) return first;
  Expression all = node(kind, start, std::move(first));
  while (accept(word)) all.operands.push_back((this->*operand)());
  return finish(std::move(all));
}

Expression ExpressionParser::binary(Signs signs, Expression (ExpressionParser::*operand)()) {
  const Place start = peek().place;
  Expression left = (this->*operand)();
  while (true) {
    const auto* sign = std::ranges::find_if(signs, [&](const auto& entry) { return sees(entry.first); });
    if (sign == signs.end()) return left;
    take();
    Expression right = (this->*operand)();
    left = node(Kind::binary, start, std::move(left), std::move(right));
    left.operators = {sign->second};
  }
}

Expression ExpressionParser::disjunction() {
  return chain("or", Kind::disjunction, &ExpressionParser::conjunction);
}

Expression ExpressionParser::conjunction() {
  return chain("and", Kind::conjunction, &ExpressionParser::negation);
}

Expression ExpressionParser::negation() {
  const Place start = peek().place;
  if (!accept("not")) return comparison();
  const Level level(*this);
  return node(Kind::negation, start, negation());
}

Expression ExpressionParser::comparison() {
  const Signs signs = {
      {"==", Operator::equal},  {"!=", Operator::not_equal},     {"<", Operator::less},
      {">", Operator::greater}, {">=", Operator::greater_equal}, {"<=", Operator::less_equal},
      {"in", Operator::in},     {"not", Operator::not_in}};
  Expression all{.kind = Kind::comparison, .place = peek().place};
  all.operands.push_back(sum());
  while (true) {
    const auto* sign = std::ranges::find_if(signs, [&](const auto& entry) { return sees(entry.first); });
    if (sign == signs.end()) break;
    take();
    if (sign->second == Operator::not_in) expect("in");
    all.operators.push_back(sign->second);
    all.operands.push_back(sum());
  }
  return all.operators.empty() ? std::move(all.operands[0]) : finish(std::move(all));
}

Expression ExpressionParser::sum() {
  return binary({{"+", Operator::add}, {"-", Operator::subtract}}, &ExpressionParser::concatenation);
}

Expression ExpressionParser::concatenation() {
  return chain("~", Kind::concatenation, &ExpressionParser::product);
}

Expression ExpressionParser::product() {
  return binary({{"*", Operator::multiply},
                 {"/", Operator::divide},
                 {"//", Operator::floor_divide},
                 {"%", Operator::modulo}},
                &ExpressionParser::power);
}

Expression ExpressionParser::power() {
  return binary({{"**", Operator::power}}, &ExpressionParser::filtered);
}

Expression ExpressionParser::filtered() {
  Expression value = signed_term();
  while (true) {
    if (accept("|")) {
      value = filters(std::move(value));
    } else if (accept("is")) {
      value = test(std::move(value));
    } else {
      return value;
    }
  }
}

Expression ExpressionParser::signed_term() {
  const Place start = peek().place;
  if (!sees("-") && !sees("+")) return postfix(primary());
  const Operator op = take().place.text() == "-" ? Operator::subtract : Operator::add;
  const Level level(*this);
  Expression term = node(Kind::sign, start, signed_term());
  term.operators = {op};
  return term;
}

Expression ExpressionParser::filters(Expression input) {
  do {
    const Place name = expect(Token::Kind::name, "the name of a filter").place;
    const Filter* filter = vocabulary_.filter(name.text());
    if (filter == nullptr) unknown("filter", name, names_in(vocabulary_.filters()));
    const Place start = input.place;
    input = node(Kind::filter, start, std::move(input));
    input.filter = filter;
    input.site = vocabulary_.new_site();
    if (accept("(")) arguments(input);
    fix_arguments(input);
  } while (accept("|"));
  return input;
}

Expression ExpressionParser::test(Expression input) {
  const bool negated = accept("not");
  const Place name = expect(Token::Kind::name, "the name of a test").place;
  const Place start = input.place;
  Expression applied = node(Kind::test, start, std::move(input));
  applied.filter = vocabulary_.test(name.text());
  if (applied.filter == nullptr) unknown("test", name, names_in(vocabulary_.tests()));
  const bool word_follows =
      peek().kind == Token::Kind::name && !sees("else") && !sees("or") && !sees("and") && !sees("if");
  if (accept("(")) {
    arguments(applied);
  } else if (word_follows || peek().kind == Token::Kind::literal || sees("[") || sees("{")) {
    applied.operands.push_back(postfix(primary()));
    applied = finish(std::move(applied));
  }
  fix_arguments(applied);
  return negated ? node(Kind::negation, start, std::move(applied)) : std::move(applied);
}

Expression ExpressionParser::postfix(Expression object) {
  const Place start = object.place;
  while (true) {
    if (accept(".")) {
      const Token& key = peek().value.is_int() ? take() : expect(Token::Kind::name, "the name of a field");
      object = node(Kind::member, start, std::move(object),
                    constant(key.place, key.value.is_int() ? key.value : Value(key.place.text())));
    } else if (accept("[")) {
      object = subscript(std::move(object));
    } else if (accept("(")) {
      object = node(Kind::call, start, std::move(object));
      arguments(object);
    } else {
      return object;
    }
  }
}

Expression ExpressionParser::subscript(Expression object) {
  const Place start = object.place;
  const auto bound = [&] { return sees(":") || sees("]") ? constant(start, nullptr) : expression(); };
  if (sees("]")) refuse("an index");
  Expression first = bound();
  if (!accept(":")) {
    expect("]");
    return node(Kind::member, start, std::move(object), std::move(first));
  }
  Expression stop = bound();
  Expression step = accept(":") ? bound() : constant(start, nullptr);
  expect("]");
  return node(Kind::slice, start, std::move(object), std::move(first), std::move(stop), std::move(step));
}

void ExpressionParser::arguments(Expression& call) {
  while (!sees(")")) {
    if (peek().kind == Token::Kind::name && sees("=", 1)) {
      if (std::ranges::count(call.keywords, peek().place.text()) > 0) refuse("another name");
      call.keywords.emplace_back(take().place.text());
      take();
    } else if (sees("*") || sees("**")) {
      call.keywords.emplace_back(take().place.text());
    } else if (!call.keywords.empty()) {
      refuse("a named argument after a named argument");
    }
    call.operands.push_back(expression());
    if (!accept(",")) break;
  }
  expect(")");
  call = finish(std::move(call));
}

Expression ExpressionParser::variable() {
  const Place name = expect(Token::Kind::name, "a name").place;
  return {.kind = Kind::variable, .place = name, .symbol = vocabulary_.intern(name.text())};
}

Expression ExpressionParser::primary() {
  const Place start = peek().place;
  if (peek().kind == Token::Kind::literal) {
    Value value = take().value;
    while (value.is_string() && peek().value.is_string()) {
      value = std::string(value.as_string()).append(take().value.as_string());
    }
    return finish(constant(start, std::move(value)));
  }
  if (accept("true") || accept("True")) return constant(start, true);
  if (accept("false") || accept("False")) return constant(start, false);
  if (accept("none") || accept("None")) return constant(start, nullptr);
  if (peek().kind == Token::Kind::name) return variable();
  if (sees("{")) return map();
  if (accept("(")) {
    Expression inner = sees(")") ? node(Kind::list, start) : tuple();
    expect(")");
    inner.place.begin = start.begin;
    return finish(std::move(inner));
  }
  if (!accept("[")) refuse("a value");
  Expression list = node(Kind::list, start);
  while (!sees("]")) {
    list.operands.push_back(expression());
    if (!accept(",")) break;
  }
  expect("]");
  return finish(std::move(list));
}

Expression ExpressionParser::map() {
  Expression made = node(Kind::map, take().place);
  std::vector<std::pair<Value, Value>> constant_keys;
  while (!sees("}")) {
    made.operands.push_back(expression());
    if (made.operands.back().kind == Kind::constant)
      constant_keys.emplace_back(made.operands.back().value, nullptr);
    expect(":");
    made.operands.push_back(expression());
    if (!accept(",")) break;
  }
  expect("}");
  // With constant keys, every map that this makes can share them.
  if (Value shape = Value::map(constant_keys); 2 * shape.keys().size() == made.operands.size()) {
    std::vector<Expression> values;
    for (std::size_t i = 1; i < made.operands.size(); i += 2) values.push_back(std::move(made.operands[i]));
    made.operands = std::move(values);
    made.value = std::move(shape);
  }
  return finish(std::move(made));
}

}  // namespace tactile::jinja

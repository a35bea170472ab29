#include <re2/re2.h>

#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/operators.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

using Kind = Value::Kind;

template <Kind... Kinds>
Value is_kind(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  const Kind kind = as_sequence(input) == nullptr ? input.kind() : Kind::list;
  return ((kind == Kinds) || ...);
}

Value defined(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return !input.is_undefined();
}

template <bool Expected>
Value is_boolean(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return input.is_bool() && input.as_bool() == Expected;
}

template <Operator Op>
Value relation(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  return apply(Op, input, arguments.bind(1, "other")[0]);
}

template <int Rest>
Value parity(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return apply(Operator::modulo, input, 2) == Rest;
}

template <RE2::Anchor Anchor>
Value matches(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const std::string_view text = input.as_string();
  const auto pattern = regex(arguments.bind(1, "pattern")[0]);
  return input.is_string() && pattern->Match({text.data(), text.size()}, 0, text.size(), Anchor, nullptr, 0);
}

constexpr Filter test(std::string_view name, decltype(Filter::apply) apply) {
  return {name, apply, Filter::Tracking::untouched};
}

constexpr std::array kTests = {
    test("!=", relation<Operator::not_equal>),
    test("<", relation<Operator::less>),
    test("<=", relation<Operator::less_equal>),
    test("==", relation<Operator::equal>),
    test(">", relation<Operator::greater>),
    test(">=", relation<Operator::greater_equal>),
    test("boolean", is_kind<Kind::boolean>),
    test("defined", defined),
    test("eq", relation<Operator::equal>),
    test("equalto", relation<Operator::equal>),
    test("even", parity<0>),
    test("false", is_boolean<false>),
    test("float", is_kind<Kind::real>),
    test("ge", relation<Operator::greater_equal>),
    test("gt", relation<Operator::greater>),
    test("in", relation<Operator::in>),
    test("integer", is_kind<Kind::integer>),
    test("iterable", is_kind<Kind::list, Kind::map, Kind::string, Kind::undefined>),
    test("le", relation<Operator::less_equal>),
    test("lt", relation<Operator::less>),
    test("mapping", is_kind<Kind::map>),
    test("match", matches<RE2::ANCHOR_START>),
    test("ne", relation<Operator::not_equal>),
    test("none", is_kind<Kind::null>),
    test("number", is_kind<Kind::integer, Kind::real, Kind::boolean>),
    test("odd", parity<1>),
    test("search", matches<RE2::UNANCHORED>),
    test("sequence", is_kind<Kind::list, Kind::map, Kind::string>),
    test("string", is_kind<Kind::string>),
    test("true", is_boolean<true>),
    test("undefined", is_kind<Kind::undefined>),
};

}  // namespace

std::span<const Filter> tests() { return kTests; }

}  // namespace tactile::jinja

#include <charconv>
#include <cstring>

#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/comparing.hpp"
#include "jinja/machine.hpp"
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
Value relation(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [other] = arguments.bind(1, "other");
  machine.spend(std::min(weight(input), weight(other)));
  spend_on_comparing(machine, Op, input, other);
  return apply(Op, input, other);
}

template <int Rest>
Value parity(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return apply(Operator::modulo, input, 2) == Rest;
}

Value divisible(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  return apply(Operator::modulo, input, arguments.bind(1, "num")[0]) == 0;
}

template <bool InputIsItem>
Value membership(Machine& machine, const Value& input, const Arguments& arguments) {
  const auto [other] = arguments.bind(1, InputIsItem ? "seq" : "value");
  const Value& container = InputIsItem ? other : input;
  if (!container.is_map()) machine.spend(weight(container));
  const Value& item = InputIsItem ? input : other;
  spend_on_comparing(machine, Operator::in, item, container);
  return apply(Operator::in, item, container);
}

template <Case Wanted>
Value is_case(Machine& machine, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  machine.spend(weight(input));
  return has_case(to_text(input), Wanted);
}

Value callable(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return std::ranges::count(std::array<std::string_view, 4>{"function", "macro", "joiner", "loop"},
                            type_name(input)) > 0;
}

/// Only what can be edited has an identity. Whether other values share memory depends on their history.
Value same_as(Machine& /*machine*/, const Value& input, const Arguments& arguments) {
  const auto [other] = arguments.bind(1, "other");
  if (input.edit_mark() != 0 || other.edit_mark() != 0)
    return input.children().data() == other.children().data();
  return input.kind() == other.kind() && input == other;
}

template <const Filter* (Vocabulary::*Find)(std::string_view) const>
Value is_known(Machine& machine, const Value& input, const Arguments& arguments) {
  arguments.expect_none();
  return (machine.program().vocabulary().*Find)(input.as_string()) != nullptr;
}

struct Version {
  /// Without zeros at the end.
  std::vector<std::uint64_t> numbers;
  std::string prerelease;
};

Version parse_version(const Value& given) {
  const Value string = to_text(given);
  std::string_view text = string.as_string();
  text = text.substr(0, text.find('+'));
  if (text.starts_with('v')) text.remove_prefix(1);
  Version version;
  for (bool more = true; more;) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), version.numbers.emplace_back());
    text = {end, text.end()};
    more = text.starts_with('.');
    if (error != std::errc() || (!more && !text.empty() && text[0] != '-') ||
        version.numbers.size() > kMaxNesting) {
      blame(given, "the text is not a version such as 3.2, v1.30.4 or 3.4-dev5");
    }
    if (!text.empty()) text.remove_prefix(1);
  }
  while (!version.numbers.empty() && version.numbers.back() == 0) version.numbers.pop_back();
  version.prerelease = text;
  return version;
}

int compare_versions(const Version& a, const Version& b) {
  if (a.numbers != b.numbers) return a.numbers < b.numbers ? -1 : 1;
  if (a.prerelease.empty() != b.prerelease.empty()) return a.prerelease.empty() ? 1 : -1;
  return strverscmp(a.prerelease.c_str(), b.prerelease.c_str());
}

Value version(Machine& machine, const Value& input, const Arguments& arguments) {
  constexpr std::array<std::string_view, 12> kRelations = {
      "==", "!=", "<", "<=", ">", ">=", "eq", "ne", "lt", "le", "gt", "ge"};
  const auto [other, given] = arguments.bind(1, "version", "operator");
  const std::string_view name = given.is_undefined() ? "==" : given.as_string();
  if (std::ranges::count(kRelations, name) == 0) raise("the operator must be one of == != < <= > >=");
  machine.spend(weight(input) + weight(other));
  const int order = compare_versions(parse_version(input), parse_version(other));
  return machine.program().vocabulary().test(name)->apply(machine, order, {{0}});
}

constexpr std::array kTests = {
    test_entry("!=", relation<Operator::not_equal>),
    test_entry("<", relation<Operator::less>),
    test_entry("<=", relation<Operator::less_equal>),
    test_entry("==", relation<Operator::equal>),
    test_entry(">", relation<Operator::greater>),
    test_entry(">=", relation<Operator::greater_equal>),
    test_entry("boolean", is_kind<Kind::boolean>),
    test_entry("callable", callable),
    test_entry("contains", membership<false>),
    test_entry("defined", defined),
    test_entry("divisibleby", divisible),
    test_entry("eq", relation<Operator::equal>),
    test_entry("equalto", relation<Operator::equal>),
    test_entry("even", parity<0>),
    test_entry("false", is_boolean<false>),
    test_entry("filter", is_known<&Vocabulary::filter>),
    test_entry("float", is_kind<Kind::real>),
    test_entry("ge", relation<Operator::greater_equal>),
    test_entry("gt", relation<Operator::greater>),
    test_entry("greaterthan", relation<Operator::greater>),
    test_entry("in", membership<true>),
    test_entry("integer", is_kind<Kind::integer>),
    test_entry("iterable", is_kind<Kind::list, Kind::map, Kind::string, Kind::undefined>),
    test_entry("le", relation<Operator::less_equal>),
    test_entry("lessthan", relation<Operator::less>),
    test_entry("lower", is_case<Case::lower>),
    test_entry("lt", relation<Operator::less>),
    test_entry("mapping", is_kind<Kind::map>),
    test_entry("ne", relation<Operator::not_equal>),
    test_entry("none", is_kind<Kind::null>),
    test_entry("number", is_kind<Kind::integer, Kind::real, Kind::boolean>),
    test_entry("odd", parity<1>),
    test_entry("sameas", same_as),
    test_entry("sequence", is_kind<Kind::list, Kind::map, Kind::string, Kind::undefined>),
    test_entry("string", is_kind<Kind::string>),
    test_entry("test", is_known<&Vocabulary::test>),
    test_entry("true", is_boolean<true>),
    test_entry("undefined", is_kind<Kind::undefined>),
    test_entry("upper", is_case<Case::upper>),
    test_entry("version", version),
};

}  // namespace

std::span<const Filter> general_tests() { return kTests; }

}  // namespace tactile::jinja

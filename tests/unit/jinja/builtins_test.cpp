#include <gmock/gmock.h>

#include <set>

#include "core/json.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/run_case.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

using testing::ContainsRegex;

constexpr Origin kTenant = 7;

/// Every filter and method, called in every way that a few kinds of value allow.
class Calls {
 public:
  struct Call {
    std::string name;
    const Filter* callee;
    bool (Value::*accepts)() const = nullptr;
  };

  Calls() {
    for (const auto& [name, filter] : program_.vocabulary().filters())
      all.push_back({std::string(name), filter});
    for (const Filter& method : string_methods())
      all.push_back({fmt::format("string.{}", method.name), &method, &Value::is_string});
    for (const Filter& method : list_methods())
      all.push_back({fmt::format("list.{}", method.name), &method, &Value::is_list});
    for (const Filter& method : map_methods())
      all.push_back({fmt::format("map.{}", method.name), &method, &Value::is_map});
  }

  /// The result and the input after the call, or the error.
  Result<Value> run(const Call& call, Value input, const Arguments& arguments) {
    if (call.accepts != nullptr && !(input.*call.accepts)()) return fail("");
    Machine machine(program_, host_);
    try {
      if (input.is_list()) input = editable_list(iterate(input));
      if (input.is_map()) input = make_dict(machine, {{input}});
      const Value result = call.callee->apply(machine, input, arguments);
      return Value::list({result, input});
    } catch (const Failure& failure) {
      return fail("{}", failure.message);
    }
  }

  std::vector<Call> all;

 private:
  Program program_;
  PlainHost host_;
};

/// The bytes of the strings in `value`, keys too, whose origin has or hasn't all of `marks`.
std::string text_with(const Value& value, Origin marks, bool marked) {
  Text parts;
  if (value.is_string() || value.is_number()) parts.print(value);
  std::string text = marked ? "" : parts.string();
  for (const OutsideSpan& span : parts.spans()) {
    if ((span.origin & marks) != marks) continue;
    const std::size_t size = span.end - span.begin;
    marked ? text.append(parts.string(), span.begin, size) : text.replace(span.begin, size, size, '_');
  }
  for (const auto& part : {value.keys(), value.children()}) {
    for (const Value& child : part) text += text_with(value.inherit(child), marks, marked) + ",";
  }
  return text;
}

/// Values of each shape that some built-in reads, around one word and one number.
std::vector<Value> tenant_values(std::string_view word, int number) {
  const std::string json =
      R"(["W", "W W\nW", " W,W-1 ", "%sW", "{}W", "%41W", "{\"W\": [\"W\"]}", "W: W", "N", "N.5", "Nm",
      "http://W:W@W:N/W?W#W", N, ["W", "1"], [["W", "W"]], {"W": "W"}, {"a": {"W": N}}, [{"key": "W", "value": "W"}]])";
  std::string text;
  for (const char c : json)
    text += c == 'W' ? std::string(word) : (c == 'N' ? std::to_string(number) : std::string{c});
  return iterate(parse_json(text).value().with_origin(kTenant));
}

std::vector<Arguments> argument_lists(std::span<const Value> choices) {
  std::vector<Arguments> lists(1);
  for (const Value& first : choices) {
    lists.push_back({{first}});
    for (const Value& second : choices) lists.push_back({{first, second}});
  }
  return lists;
}

const std::vector<Value> kAuthorValues = iterate(
    parse_json(
        R"x([0, 1, 9, " ", ",", "1", "%s", "{}", "(.)", "\\1", "key", "string", "eq", ["1"], {"a": {"b": 1}}])x")
        .value());

// If the tenant's text changes but not its shape, then nothing may change that isn't marked as the tenant's.
TEST(OutsideText, KeepsItsOriginThroughEveryBuiltIn) {
  // Dropping it is what `safe` is for.
  const std::set<std::string> exempt = {"safe"};
  const std::array tenants = {tenant_values("qzqz", 3), tenant_values("wxwx", 4)};
  Calls calls;
  std::set<std::string> reached;
  const auto compare_runs = [&](const Calls::Call& call, const auto& run) {
    const Result<Value> first = run(tenants[0]);
    if (!first) {
      EXPECT_THAT(first.error().message, testing::Not(ContainsRegex("qzqz"))) << call.name;
      return;
    }
    const Result<Value> second = run(tenants[1]);
    if (!second) return;
    reached.insert(call.name);
    const std::string unmarked = text_with(*first, kTenant, false);
    if (!exempt.contains(call.name) && !second->items()[0].is_bool() &&
        to_json(*first).size() == to_json(*second).size() && source_of(first->items()[0]) == kAuthor) {
      EXPECT_EQ(unmarked, text_with(*second, kTenant, false)) << call.name;
    }
    if (!exempt.contains(call.name))
      EXPECT_THAT(unmarked, testing::Not(ContainsRegex("[qQ][zZ]|[zZ][qQ]"))) << call.name;
  };
  for (const Calls::Call& call : calls.all) {
    for (std::size_t i = 0; i < tenants[0].size(); ++i) {
      for (const Arguments& arguments : argument_lists(kAuthorValues)) {
        compare_runs(call, [&](const auto& tenant) { return calls.run(call, tenant[i], arguments); });
      }
      if (tenants[0][i].is_int()) continue;  // As an argument, a number chooses among the author's text.
      for (const Value& input : kAuthorValues) {
        compare_runs(call, [&](const auto& tenant) { return calls.run(call, input, {{tenant[i]}}); });
        for (const Value& other : kAuthorValues) {
          compare_runs(call,
                       [&](const auto& tenant) { return calls.run(call, input, {{other, tenant[i]}}); });
        }
      }
    }
  }
  for (const Calls::Call& call : calls.all)
    EXPECT_TRUE(reached.contains(call.name)) << call.name << " never succeeded";
}

TEST(OutsideText, StaysQuotedOnlyWhileItIsWhole) {
  const std::string quoted = "'I,F %0A'";
  Calls calls;
  for (const Calls::Call& call : calls.all) {
    for (const Arguments& arguments : argument_lists(kAuthorValues)) {
      const auto result = calls.run(call, Value(quoted).with_origin(kTenant | kQuoted), arguments);
      if (!result) continue;
      std::string marked = text_with(*result, kQuoted, true);
      for (std::size_t at = 0; (at = marked.find(quoted)) != std::string::npos;)
        marked.erase(at, quoted.size());
      EXPECT_EQ(marked.find_first_not_of(','), std::string::npos) << call.name << " left " << marked;
    }
  }
}

TEST(Limits, NoBuiltInMakesRoomForAHugeNumber) {
  const std::array<Value, 5> numbers = {1'000'000'000'000, INT64_MAX, INT64_MIN, 1, "x"};
  Calls calls;
  for (const Calls::Call& call : calls.all) {
    for (const Value& input :
         iterate(parse_json(R"(["a\nb", "-1", "%*s", "{:{}}", 1.5, 1, [[1]], {"a": 1}])").value())) {
      // Asking for that much memory would throw something other than a Failure.
      for (const Arguments& arguments : argument_lists(numbers))
        EXPECT_NO_THROW((void)calls.run(call, input, arguments)) << call.name;
    }
  }
}

TEST(Limits, RunawayTemplatesAreStopped) {
  const std::string doubled = "{% set l = [1] %}" + [] {
    std::string steps;
    for (int i = 0; i < 60; ++i) steps += "{% set l = [l, l] %}";
    return steps;
  }();
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"{{ '%999999999d' % 1 }}", "grows past 256 MiB"},
      {"{{ '{:099999999999999999999,}'.format(1) }}", "grows past 256 MiB"},
      {"{{ '%.999999999f' % 1 }}", "more than 1000 digits"},
      {"{{ 'ab' * 10 ** 18 }}", "grows past 256 MiB"},
      {"{{ [1, 2] * 10 ** 18 }}", "grows past 5000000 items"},
      {"{{ ('a' * 6000000) | list }}", "grows past 5000000 items"},
      {"{{ (['a' * 10 ** 6] * 1000) | to_json }}", "grows past 256 MiB"},
      {"{% set s = 'a' * 10 ** 7 %}{% for i in range(10 ** 6) %}{{ s.find('b') }}{% endfor %}",
       "50000000 steps"},
      {doubled + "{{ l }}", "items in all"},
      {doubled + "{% do [].append(l) %}", "items in all"},
      {"{% set l = [] %}{% do l.append(cycler(l)) %}", "inside itself"},
  };
  for (const auto& [source, message] : cases) {
    const auto output = run_case(Value::map({{"template", source}}));
    ASSERT_FALSE(output) << source;
    EXPECT_THAT(output.error().message, testing::HasSubstr(message)) << source;
  }
}

TEST(Edits, OfWhatALoopHasPinnedRunThatLoopWhole) {
  Program program;
  const PlainHost host;
  Machine machine(program, host);
  const auto check = [&](const Filter& method, const auto& make) {
    for (const Arguments& arguments : argument_lists(std::array<Value, 3>{1, "b", Value::map({{"c", 1}})})) {
      const Value container = make();
      pin(container, 0);
      try {
        method.apply(machine, container, arguments);
      } catch (const RunWhole&) {  // NOLINT(bugprone-empty-catch): either way, nothing may have changed.
      } catch (const Failure&) {   // NOLINT(bugprone-empty-catch)
      }
      EXPECT_TRUE(identical(container, make())) << method.name;
    }
  };
  for (const Filter& method : list_methods()) check(method, [] { return editable_list({"b", 1}); });
  for (const Filter& method : map_methods()) check(method, [] { return editable(Value::map({{"b", 1}})); });
}

}  // namespace
}  // namespace tactile::jinja

#include "jinja/builtins/builtins.hpp"
#include "jinja/builtins/strings.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

Value split(const Value& string, const Arguments& arguments) {
  constexpr std::string_view kSpace = " \t\n\r\f\v";
  const auto [separator, limit] = arguments.bind(0, "sep", "maxsplit");
  const std::string_view text = string.as_string();
  const std::string_view mark = separator.as_string();
  if (separator.is_string() && mark.empty()) raise("the separator is empty");
  std::vector<Value> parts;
  for (std::size_t begin = 0; begin <= text.size();) {
    if (mark.empty()) begin = text.find_first_not_of(kSpace, begin);
    if (begin == std::string_view::npos) break;
    std::size_t end =
        std::min(mark.empty() ? text.find_first_of(kSpace, begin) : text.find(mark, begin), text.size());
    if (limit == parts.size()) end = text.size();
    parts.push_back(slice_text(string, begin, end));
    begin = end + std::max<std::size_t>(mark.size(), 1);
  }
  return editable_list(std::move(parts));
}

bool has_affix(std::string_view text, const Value& affixes, bool at_start) {
  if (affixes.is_list()) {
    return std::ranges::any_of(affixes.items(),
                               [&](const Value& affix) { return has_affix(text, affix, at_start); });
  }
  if (!affixes.is_string()) raise("needs a string, not {}", type_name(affixes));
  return at_start ? text.starts_with(affixes.as_string()) : text.ends_with(affixes.as_string());
}

std::optional<Value> string_method(const Value& string, std::string_view name, const Arguments& arguments) {
  if (name == "startswith" || name == "endswith") {
    return has_affix(string.as_string(), arguments.bind(1, "affix")[0], name == "startswith");
  }
  if (name == "strip" || name == "lstrip" || name == "rstrip") {
    return strip(string, arguments.bind(0, "chars")[0], name != "rstrip", name != "lstrip");
  }
  if (name == "lower" || name == "upper") {
    arguments.expect_none();
    return change_case(string, name == "upper");
  }
  if (name == "split") return split(string, arguments);
  if (name == "replace") return replace(string, arguments);
  if (name == "join") return join(iterate(arguments.bind(1, "iterable")[0]), string);
  return std::nullopt;
}

void update(const Value& map, const Arguments& arguments) {
  const auto put = [&](const Value& key, const Value& value) {
    check_edit(map, value);
    map.set_in_place(freeze(key), value);
  };
  for (const Value& other : arguments.positional) {
    for (const Value& entry : iterate(other)) {
      if (other.is_map()) {
        put(entry, other.inherit(*other.find(entry)));
      } else if (entry.items().size() == 2) {
        put(entry.inherit(entry.items()[0]), entry.inherit(entry.items()[1]));
      } else {
        raise("needs a mapping or a list of pairs");
      }
    }
  }
  for (const auto& [name, value] : arguments.named) put(name, value);
}

std::optional<Value> map_method(const Value& map, std::string_view name, const Arguments& arguments) {
  if (name == "get") {
    const auto [key, fallback] = arguments.bind(1, "key", "default");
    if (const Value* found = map.find(key)) return map.inherit(*found);
    return fallback.is_undefined() ? nullptr : fallback;
  }
  if (name == "update" && map.is_map()) {
    update(map, arguments);
    return nullptr;
  }
  if (name != "items" && name != "keys" && name != "values") return std::nullopt;
  arguments.expect_none();
  std::vector<Value> entries;
  for (std::size_t i = 0; i < map.keys().size(); ++i) {
    std::array pair = {map.inherit(map.keys()[i]), map.inherit(map.values()[i])};
    entries.push_back(name == "items" ? editable(Value::list(pair)) : pair[name == "keys" ? 0 : 1]);
  }
  return editable_list(std::move(entries));
}

std::optional<Value> list_method(const Value& list, std::string_view name, const Arguments& arguments) {
  if (name != "append" && name != "extend") return std::nullopt;
  const auto [given] = arguments.bind(1, "value");
  for (const Value& item : name == "append" ? std::vector{given} : iterate(given)) {
    check_edit(list, item);
    list.append_in_place(item);
  }
  return nullptr;
}

Value range(Machine& machine, const Arguments& arguments) {
  const auto [first, second, third] = arguments.bind(1, "start", "stop", "step");
  if (!std::ranges::all_of(arguments.positional, &Value::is_int)) raise("needs integers");
  const std::int64_t stop = second.is_int() ? second.as_int() : first.as_int();
  const std::int64_t step = third.is_int() ? third.as_int() : 1;
  if (step == 0) raise("the step can't be zero");
  std::vector<Value> numbers;
  for (std::int64_t i = second.is_int() ? first.as_int() : 0; step > 0 ? i < stop : i > stop;) {
    numbers.emplace_back(i);
    if (numbers.size() > kMaxListItems || __builtin_add_overflow(i, step, &i)) break;
  }
  machine.spend(numbers.size());
  return editable_list(std::move(numbers));
}

Value dict(Machine& /*machine*/, const Arguments& arguments) {
  Value map = editable(Value::map());
  update(map, arguments);
  return map;
}

}  // namespace

Value call_method(Machine& machine, const Value& object, std::string_view name, const Arguments& arguments) {
  std::optional<Value> result;
  if (object.is_string()) {
    result = string_method(object, name, arguments);
  } else if (object.is_list() || as_sequence(object) != nullptr) {
    result = list_method(object, name, arguments);
  } else if (const Dynamic* dynamic = as_dynamic(object)) {
    result = dynamic->call_method(machine, name, arguments);
  } else if (object.is_map() || object.is_undefined()) {  // Kubernetes leaves out an empty mapping.
    result = map_method(object, name, arguments);
  }
  if (!result) raise("a value of type {} has no method '{}'", type_name(object), name);
  machine.spend(result->items().size());
  return *std::move(result);
}

void define_functions(Program& program) {
  program.define("range", Value::make<Function>(range));
  program.define("dict", Value::make<Function>(dict));
  program.define("namespace", Value::make<Function>([](Machine& machine, const Arguments& arguments) {
                   return Value::make<Namespace>(dict(machine, arguments));
                 }));
}

}  // namespace tactile::jinja

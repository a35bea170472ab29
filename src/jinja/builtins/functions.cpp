#include "core/value_edits.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

/// Steps through some items. Its place is kept in a list, which the loops that share it can pin.
class Stepper : public Dynamic {
 public:
  explicit Stepper(Value items) : items_(std::move(items)) {}

  [[nodiscard]] std::vector<Value> holdings() const override { return {items_, place_}; }
  [[nodiscard]] bool identical(const Object& other) const override {
    const auto* stepper = dynamic_cast<const Stepper*>(&other);
    return stepper != nullptr && type_name() == stepper->type_name() && position() == stepper->position() &&
           tactile::identical(items_, stepper->items_);
  }

 protected:
  [[nodiscard]] std::span<const Value> items() const { return items_.items(); }
  [[nodiscard]] std::size_t position() const { return place_.items()[0].as_int(); }
  /// Returns the item that it leaves.
  Value move_to(std::size_t next) const {
    check_edit(place_, {});
    return items()[std::exchange(items_in_place(place_)[0], next).as_int()];
  }

 private:
  Value items_;
  Value place_ = editable_list({0});
};

class Cycler final : public Stepper {
 public:
  using Stepper::Stepper;
  [[nodiscard]] std::string_view type_name() const override { return "cycler"; }
  [[nodiscard]] Value attribute(Machine& /*machine*/, std::string_view name) const override {
    return name == "current" ? items()[position()] : Value();
  }
  Value call_method(Machine& machine, std::string_view name, const Arguments& arguments) const override {
    if (name != "next" && name != "reset") return Stepper::call_method(machine, name, arguments);
    arguments.expect_none();
    if (name == "next") return move_to((position() + 1) % items().size());
    move_to(0);
    return nullptr;
  }
};

class Joiner final : public Stepper {
 public:
  using Stepper::Stepper;
  [[nodiscard]] std::string_view type_name() const override { return "joiner"; }
  Value call(Machine& /*machine*/, const Arguments& arguments) const override {
    arguments.expect_none();
    return move_to(1);
  }
};

Value cycler(Machine& /*machine*/, const Arguments& arguments) {
  if (arguments.positional.empty() || !arguments.named.empty())
    raise("needs one or more items, without names");
  return Value::make<Cycler>(editable_list({arguments.positional.begin(), arguments.positional.end()}));
}

Value joiner(Machine& /*machine*/, const Arguments& arguments) {
  const auto [separator] = arguments.bind(0, "sep");
  return Value::make<Joiner>(editable_list({"", separator.is_undefined() ? ", " : separator}));
}

Value make_namespace(Machine& machine, const Arguments& arguments) {
  return Value::make<Namespace>(make_dict(machine, arguments));
}

Value range(Machine& machine, const Arguments& arguments) {
  const auto [first, second, third] = arguments.bind(1, "start", "stop", "step");
  const bool has_start = arguments.positional.size() > 1 || !second.is_undefined();
  const std::int64_t start = has_start ? integer_argument(first, "start") : 0;
  const std::int64_t stop = integer_argument(has_start ? second : first, "stop");
  const std::int64_t step = integer_argument(third, "step", 1);
  if (step == 0) raise("the step can't be zero");
  const __int128 distance = static_cast<__int128>(stop) - start + step - (step > 0 ? 1 : -1);
  const auto count = static_cast<std::size_t>(std::max<__int128>(distance / step, 0));
  check_list_size(count);
  machine.spend(count);
  std::vector<Value> numbers;
  numbers.reserve(count);
  // Each number is the start plus an offset, so it is outside text if the start is.
  for (std::size_t i = 0; i < count; ++i) {
    numbers.push_back(Value(start + (i * step)).with_origin(has_start ? first.origin() : kAuthor));
  }
  return editable_list(std::move(numbers));
}

constexpr std::array kFunctions = {
    GlobalFunction{"cycler", cycler}, GlobalFunction{"dict", make_dict},
    GlobalFunction{"joiner", joiner}, GlobalFunction{"namespace", make_namespace},
    GlobalFunction{"range", range},
};

}  // namespace

std::span<const GlobalFunction> functions() { return kFunctions; }

void define_functions(Program& program) {
  for (const auto& [name, call] : kFunctions) program.define(name, Value::make<Function>(call));
}

}  // namespace tactile::jinja

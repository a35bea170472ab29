#include "jinja/operators.hpp"

#include <cmath>

#include "jinja/builtins/formatting.hpp"
#include "jinja/dynamic.hpp"
#include "jinja/text.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

[[noreturn]] void overflow() { raise("the result doesn't fit in 64 bits"); }

std::int64_t multiply(std::int64_t a, std::int64_t b) {
  std::int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) overflow();
  return product;
}

double real_power(double base, double exponent) {
  const double result = std::pow(base, exponent);
  if (std::isfinite(result) || !std::isfinite(base) || !std::isfinite(exponent)) return result;
  if (base == 0) raise("division by zero");
  if (std::isnan(result)) raise("a negative number has no real root");
  overflow();
}

Value real_arithmetic(Operator op, double a, double b) {
  if (op == Operator::add) return a + b;
  if (op == Operator::subtract) return a - b;
  if (op == Operator::multiply) return a * b;
  if (op == Operator::power) return real_power(a, b);
  if (b == 0) raise("division by zero");
  if (op == Operator::divide) return a / b;
  double rest = std::fmod(a, b);
  if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
  return op == Operator::modulo ? std::copysign(rest, b) : std::copysign(std::round((a - rest) / b), a / b);
}

Value integer_arithmetic(Operator op, std::int64_t a, std::int64_t b) {
  std::int64_t result = 1;
  if (op == Operator::add || op == Operator::subtract) {
    if (op == Operator::add ? __builtin_add_overflow(a, b, &result) : __builtin_sub_overflow(a, b, &result))
      overflow();
    return result;
  }
  if (op == Operator::multiply) return multiply(a, b);
  if (op == Operator::power && b >= 0) {
    for (; b > 0; b /= 2) {
      if (b % 2 == 1) result = multiply(result, a);
      if (b > 1) a = multiply(a, a);
    }
    return result;
  }
  if (op == Operator::power || op == Operator::divide || b == 0) {
    return real_arithmetic(op, static_cast<double>(a), static_cast<double>(b));
  }
  if (b == -1) return op == Operator::modulo ? 0 : multiply(a, -1);
  const bool rounds_up = a % b != 0 && (a < 0) != (b < 0);
  return op == Operator::modulo ? (a % b) + (rounds_up ? b : 0) : (a / b) - (rounds_up ? 1 : 0);
}

/// Joins `times` copies of `first`, then `second`: all strings or all lists.
Value concatenate(const Value& first, std::int64_t times, const Value& second) {
  if (first.is_string()) {
    Text text;
    text.repeat(first, times);
    if (second.is_string()) text.print(second);
    return text.finish_edit_of(first);
  }
  times = first.items().empty() ? 0 : std::clamp<std::int64_t>(times, 0, kMaxListItems + 1);
  const std::size_t size = (first.items().size() * times) + second.items().size();
  check_list_size(size);
  std::vector<Value> items;
  items.reserve(size);
  for (std::int64_t i = 0; i < times; ++i) {
    for (const Value& item : first.items()) items.push_back(first.inherit(item));
  }
  for (const Value& item : second.items()) items.push_back(second.inherit(item));
  return editable_list(std::move(items));
}

Value arithmetic(Operator op, const Value& left, const Value& right) {
  if (op == Operator::modulo && left.is_string()) return format_with_percent(left, right);
  if (left.is_bool()) return arithmetic(op, to_number(left), right);
  if (right.is_bool()) return arithmetic(op, left, to_number(right));
  if (left.is_number() && right.is_number()) {
    const Value result = left.is_int() && right.is_int()
                             ? integer_arithmetic(op, left.as_int(), right.as_int())
                             : real_arithmetic(op, left.as_real(), right.as_real());
    // A number made from a tenant's is the tenant's, as in the port of a URL.
    return result.with_origin(left.origin() == kAuthor ? right.origin() : left.origin());
  }
  const auto repeats = [](const Value& value) { return value.is_string() || value.is_list(); };
  if (op == Operator::add && repeats(left) && left.kind() == right.kind()) return concatenate(left, 1, right);
  if (op == Operator::multiply && repeats(left) && right.is_int())
    return concatenate(left, right.as_int(), {});
  if (op == Operator::multiply && repeats(right) && left.is_int())
    return concatenate(right, left.as_int(), {});
  raise("this operator can't combine {} with {}", type_name(left), type_name(right));
}

bool is_nan(const Value& value) { return value.is_real() && std::isnan(value.as_real()); }

bool is_ordered(Operator op, const Value& left, const Value& right) {
  const int order = compare(left, right);
  if (order == 0)
    return (op == Operator::less_equal || op == Operator::greater_equal) && !is_nan(left) && !is_nan(right);
  return (order < 0) == (op == Operator::less || op == Operator::less_equal);
}

}  // namespace

Value to_number(const Value& value) {
  if (value.is_number()) return value;
  if (!value.is_bool()) blame(value, "needs a number, not {}", type_name(value));
  return Value(static_cast<int>(value.as_bool())).with_origin(value.origin());
}

Value apply(Operator op, const Value& left, const Value& right) {
  if (as_sequence(left) != nullptr || as_sequence(right) != nullptr)
    return apply(op, plain(left), plain(right));
  switch (op) {
    case Operator::equal:
      return left == right;
    case Operator::not_equal:
      return left != right;
    case Operator::less:
    case Operator::less_equal:
    case Operator::greater:
    case Operator::greater_equal:
      return is_ordered(op, left, right);
    case Operator::in:
      return contains(right, left);
    case Operator::not_in:
      return !contains(right, left);
    default:
      return arithmetic(op, left, right);
  }
}

}  // namespace tactile::jinja

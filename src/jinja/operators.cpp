#include "jinja/operators.hpp"

#include <cmath>
#include <limits>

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

Value real_arithmetic(Operator op, double a, double b) {
  if (op == Operator::add) return a + b;
  if (op == Operator::subtract) return a - b;
  if (op == Operator::multiply) return a * b;
  if (op == Operator::power) return std::pow(a, b);
  if (b == 0) raise("division by zero");
  if (op == Operator::divide) return a / b;
  double rest = std::fmod(a, b);
  if (rest != 0 && (rest < 0) != (b < 0)) rest += b;
  return op == Operator::modulo ? rest : std::round((a - rest) / b);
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
  if (first.as_string().empty() && first.items().empty()) times = std::min<std::int64_t>(times, 1);
  if (first.is_string()) {
    Text text;
    text.append("", first.origin());
    for (std::int64_t i = 0; i < times; ++i) text.print(first);
    if (second.is_string()) text.print(second);
    return text.finish();
  }
  std::vector<Value> items;
  for (std::int64_t i = 0; i < times && items.size() <= kMaxListItems; ++i) {
    for (const Value& item : first.items()) items.push_back(first.inherit(item));
  }
  for (const Value& item : second.items()) items.push_back(second.inherit(item));
  return editable_list(std::move(items));
}

Value arithmetic(Operator op, const Value& left, const Value& right) {
  if (left.is_bool()) return arithmetic(op, static_cast<int>(left.as_bool()), right);
  if (right.is_bool()) return arithmetic(op, left, static_cast<int>(right.as_bool()));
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

}  // namespace

Value apply(Operator op, const Value& left, const Value& right) {
  if (as_sequence(left) != nullptr || as_sequence(right) != nullptr)
    return apply(op, plain(left), plain(right));
  switch (op) {
    case Operator::equal:
      return left == right;
    case Operator::not_equal:
      return left != right;
    case Operator::less:
      return compare(left, right) < 0;
    case Operator::less_equal:
      return compare(left, right) <= 0;
    case Operator::greater:
      return compare(left, right) > 0;
    case Operator::greater_equal:
      return compare(left, right) >= 0;
    case Operator::in:
      return contains(right, left);
    case Operator::not_in:
      return !contains(right, left);
    default:
      return arithmetic(op, left, right);
  }
}

}  // namespace tactile::jinja

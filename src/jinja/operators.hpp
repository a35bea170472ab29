#pragma once

#include <cstdint>

#include "core/value.hpp"

namespace tactile::jinja {

enum class Operator : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  floor_divide,
  modulo,
  power,
  equal,
  not_equal,
  less,
  less_equal,
  greater,
  greater_equal,
  in,
  not_in,
};

/// A number as it is, and a boolean as 0 or 1. Fails for all else.
Value to_number(const Value& value);

/// Python's arithmetic and comparisons, on 64-bit integers that fail rather than wrap.
Value apply(Operator op, const Value& left, const Value& right);

}  // namespace tactile::jinja

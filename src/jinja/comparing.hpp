#pragma once

#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {

/// Pays for a look at all that `value` nests, which `weight` leaves out.
inline void spend_on_nested(Machine& machine, const Value& value) {
  for (const Value& child : value.children()) {
    machine.spend(weight(child));
    spend_on_nested(machine, child);
  }
}

/// Before `left OP right`. Only a list or a mapping on each side leads into what they nest.
inline void spend_on_comparing(Machine& machine, Operator op, const Value& left, const Value& right) {
  if (left.children().empty() || right.children().empty()) return;
  const bool searches_a_list = (op == Operator::in || op == Operator::not_in) && right.is_list();
  spend_on_nested(machine, searches_a_list ? right : left);
}

}  // namespace tactile::jinja

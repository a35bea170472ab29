#pragma once

#include <kube/admission.hpp>

#include "sum.hpp"

namespace calculator {

inline kube::Verdict validate(const Sum& sum) {
  const auto& [one, two] = sum.spec;
  if (one < 0 || two < 0) {
    return kube::Verdict::deny("the inputs numberOne: {} and numberTwo: {} cannot be negative", one, two);
  }
  if (!add(sum.spec)) return kube::Verdict::deny("the sum of {} and {} overflows 64 bits", one, two);
  return kube::Verdict::allow();
}

inline kube::Verdict validate_update(const Sum& sum, const Sum& /*before*/) {
  // Removing a finalizer is an update too, and must not be refused.
  return sum.metadata.deletion_timestamp ? kube::Verdict::allow() : validate(sum);
}

}  // namespace calculator

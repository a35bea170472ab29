#pragma once

#include <cstdint>
#include <kube/typed/object.hpp>

namespace calculator {

namespace kube = tactile::kube;

struct SumSpec {
  std::int64_t number_one = 0;
  std::int64_t number_two = 0;

  static constexpr kube::Note kNotes[] = {{"numberOne", "The first number to add."},
                                          {"numberTwo", "The second number to add."}};
};
TACTILE_FIELDS(SumSpec, number_one, number_two)

struct SumStatus {
  /// None if the sum doesn't fit.
  std::optional<std::int64_t> result;
};
TACTILE_FIELDS(SumStatus, result)

struct Sum {
  static inline const kube::Type kType{.api_version = "calculator.sample.domain/v1",
                                       .kind = "Sum",
                                       .plural = "sums",
                                       .columns = {{"Number One", "integer", ".spec.numberOne"},
                                                   {"Number Two", "integer", ".spec.numberTwo"},
                                                   {"Result", "integer", ".status.result"}}};
  kube::ObjectMeta metadata;
  SumSpec spec;
  SumStatus status;
};
TACTILE_FIELDS(Sum, metadata, spec, status)

/// None on overflow.
inline std::optional<std::int64_t> add(const SumSpec& spec) {
  std::int64_t result = 0;
  if (__builtin_add_overflow(spec.number_one, spec.number_two, &result)) return std::nullopt;
  return result;
}

}  // namespace calculator

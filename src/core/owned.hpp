#pragma once

#include <memory>

namespace tactile {

template <auto release>
struct Releaser {
  void operator()(auto* pointer) const { release(pointer); }
};

/// An object of a C library, with the function that frees it.
template <typename T, auto release>
using Owned = std::unique_ptr<T, Releaser<release>>;

}  // namespace tactile

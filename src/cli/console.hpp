#pragma once

#include <iostream>

#include "core/result.hpp"

namespace tactile::cli {

/// Returns the exit status.
inline int report(const Errors& errors) {
  for (const Error& error : errors) std::cerr << "error: " << error.describe() << '\n';
  return 1;
}

inline Result<> print(std::string_view text) {
  if (std::cout << text << std::flush) return {};
  return fail("cannot write to standard output");
}

/// Returns the exit status.
inline int finish(const Result<>& outcome) { return outcome ? 0 : report({outcome.error()}); }

}  // namespace tactile::cli

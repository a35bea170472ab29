#pragma once

#include <deque>
#include <string>
#include <vector>

#include "jinja/syntax/tree.hpp"

namespace tactile::jinja {

/// A way in which a run can get somewhere: through includes, imports, macros and blocks.
struct Call {
  Call* outer = nullptr;
  /// Where `outer` made the call.
  const Place* site = nullptr;
  /// Null for a template.
  const Statement* macro = nullptr;
  std::vector<Call*> inner;

  /// A line for each call, the innermost first.
  [[nodiscard]] std::string describe() const;
};

/// Each way that has been taken, once. So a loop that runs later remembers its own in one pointer.
class Calls {
 public:
  Call* top() { return &calls_.front(); }
  Call* enter(Call* from, const Place* site, const Statement* macro);

 private:
  std::deque<Call> calls_{1};
};

}  // namespace tactile::jinja

#pragma once

#include <functional>

#include "jinja/machine.hpp"
#include "render/tracking/collection.hpp"

namespace tactile::render {

/// Runs a filter on one item, outside any fragment.
class FilterRunner {
 public:
  /// Throws jinja::Failure if the filter fails, or turns out to read more than its item.
  virtual void run_filter(jinja::Site site, const std::function<void(jinja::Machine&)>& work) = 0;

 protected:
  ~FilterRunner() = default;
};

/// The collection that holds `source` as the filter leaves it, and follows it item by item.
/// Equal requests share one.
CollectionPointer derive_view(const CollectionPointer& source, jinja::Refinement refinement,
                              FilterRunner& runner);

}  // namespace tactile::render

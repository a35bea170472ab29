#include "jinja/syntax/tree.hpp"

#include <algorithm>

namespace tactile::jinja {

Position Place::position() const {
  if (in == nullptr) return {};
  const std::string_view before = std::string_view(in->source).substr(0, begin);
  const std::size_t line_start = before.rfind('\n') + 1;  // No newline gives 0.
  return {in->where.file, std::max(in->where.line, 1) + static_cast<int>(std::ranges::count(before, '\n')),
          std::max(in->where.column, 1) + static_cast<int>(begin - line_start)};
}

std::string_view Place::text() const { return std::string_view(in->source).substr(begin, end - begin); }

}  // namespace tactile::jinja

#pragma once

#include <memory>
#include <vector>

#include "jinja/arguments.hpp"

namespace re2 {
class RE2;
}

/// What string filters, methods and tests share. Each keeps track of outside text.
namespace tactile::jinja {

Value change_case(const Value& string, bool upper);
/// Removes `characters`, by default white space.
Value strip(const Value& string, const Value& characters, bool left, bool right);
Value replace(const Value& string, const Arguments& arguments);
Value join(const std::vector<Value>& items, const Value& separator);
/// Compiled once per thread, within a bounded cache.
std::shared_ptr<const re2::RE2> regex(const Value& pattern);

}  // namespace tactile::jinja

#include "jinja/dynamic.hpp"

namespace tactile::jinja {

Value Dynamic::call(Machine& /*machine*/, const Arguments& /*arguments*/) const {
  raise("a {} can't be called", type_name());
}

Value Dynamic::call_method(Machine& machine, std::string_view name, const Arguments& arguments) const {
  const Value member = attribute(machine, name);
  if (as_dynamic(member) == nullptr) raise("this {} has nothing to call by the name '{}'", type_name(), name);
  return as_dynamic(member)->call(machine, arguments);
}

bool Namespace::identical(const Object& other) const {
  const auto* same_kind = dynamic_cast<const Namespace*>(&other);
  return same_kind != nullptr && tactile::identical(members, same_kind->members);
}

}  // namespace tactile::jinja

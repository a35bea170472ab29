#pragma once

#include <algorithm>
#include <limits>

#include "kube/typed/object.hpp"

namespace tactile::kube {
namespace detail {

/// Adds what the note says, and the member's initial value as the default, so that C++ and the API agree.
Value annotate(Value schema, const Note* note, const Value& initial);
Value object_schema(const std::vector<std::pair<Value, Value>>& properties, std::span<const Note> notes);
Value definition(const Type& type, const Value& schema);

}  // namespace detail

/// The OpenAPI schema of a field's type.
template <typename T>
Value schema_of() {
  if constexpr (std::same_as<T, ObjectMeta>) {
    return Value::map({{"type", "object"}});
  } else if constexpr (std::same_as<T, Value>) {
    return Value::map({{"x-kubernetes-preserve-unknown-fields", true}});
  } else if constexpr (detail::Optional<T>) {
    return schema_of<typename T::value_type>();
  } else if constexpr (detail::Described<T>) {
    std::span<const Note> notes;
    if constexpr (requires { T::kNotes; }) notes = T::kNotes;
    const T initial{};
    std::vector<std::pair<Value, Value>> properties;
    detail::for_each_field<T>([&](const std::string& name, auto pointer) {
      const auto note = std::ranges::find(notes, name, &Note::field);
      properties.emplace_back(
          name, detail::annotate(schema_of<std::remove_cvref_t<decltype(initial.*pointer)>>(),
                                 note == notes.end() ? nullptr : &*note, encode(initial.*pointer)));
    });
    return detail::object_schema(properties, notes);
  } else if constexpr (detail::StringMap<T>) {
    return Value::map({{"type", "object"}, {"additionalProperties", schema_of<typename T::mapped_type>()}});
  } else if constexpr (detail::Vector<T>) {
    return Value::map({{"type", "array"}, {"items", schema_of<typename T::value_type>()}});
  } else if constexpr (std::same_as<T, std::string>) {
    return Value::map({{"type", "string"}});
  } else if constexpr (std::same_as<T, bool>) {
    return Value::map({{"type", "boolean"}});
  } else if constexpr (std::integral<T>) {
    // The server must refuse what decoding would.
    using Limits = std::numeric_limits<T>;
    return Value::map({{"type", "integer"},
                       {"format", "int64"},
                       {"minimum", sizeof(T) < 8 || std::is_unsigned_v<T> ? Value(Limits::min()) : Value()},
                       {"maximum", sizeof(T) < 8 ? Value(Limits::max()) : Value()}});
  } else {
    return Value::map({{"type", "number"}});
  }
}

/// Its CustomResourceDefinition. A member `status` becomes the status subresource.
template <TypedResource T>
Value definition_of() {
  return detail::definition(T::kType, schema_of<T>());
}

}  // namespace tactile::kube

#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/result.hpp"
#include "core/value.hpp"

/// Lists all the members of a plain struct, after it and in its namespace. In JSON, `number_one` is
/// `numberOne`. A member may be a bool, a number, a string, a Value, such a struct, or an optional, vector or
/// string map of those.
#define TACTILE_FIELDS(Struct, ...) BOOST_DESCRIBE_STRUCT(Struct, (), (__VA_ARGS__))

namespace tactile::kube {

/// What a member's C++ type doesn't say. A struct may list them in `static constexpr Note kNotes[]`.
struct Note {
  /// As in JSON.
  std::string_view field;
  std::string_view description;
  bool required = false;
  std::optional<double> minimum;
  std::optional<double> maximum;
  /// Of a list of structs: the field that tells its items apart, so that several writers can share it.
  std::string_view list_key;
};

namespace detail {

template <typename T>
using Members = boost::describe::describe_members<T, boost::describe::mod_public>;
template <typename T>
concept Described = boost::describe::has_describe_members<T>::value;
template <typename T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;
template <typename T>
concept Vector = std::same_as<T, std::vector<typename T::value_type>>;
template <typename T>
concept StringMap = std::same_as<T, std::map<std::string, typename T::mapped_type>>;

struct Anything {
  template <typename T>
  operator T() const;  // NOLINT(google-explicit-constructor)
};
template <typename T, std::size_t... kEach>
constexpr bool takes(std::index_sequence<kEach...> /*initializers*/) {
  return requires { T{(static_cast<void>(kEach), Anything())...}; };
}

std::string json_name(std::string_view member);

/// Calls `visit` with the JSON name of each member, and a pointer to it.
template <Described T>
void for_each_field(const auto& visit) {
  static_assert(!takes<T>(std::make_index_sequence<boost::mp11::mp_size<Members<T>>::value + 1>()),
                "TACTILE_FIELDS must list every member");
  boost::mp11::mp_for_each<Members<T>>([&](auto member) {
    static const std::string name = json_name(decltype(member)::name);
    visit(name, decltype(member)::pointer);
  });
}

/// `what` is such as "a string".
std::unexpected<Error> mismatch(const Value& found, std::string_view what);
/// Puts a field's name or an index before the path that an error starts with.
std::unexpected<Error> inside(std::string_view step, const Error& error);

}  // namespace detail

/// Undefined for an empty optional, which a mapping then leaves out.
template <typename T>
Value encode(const T& data) {
  std::vector<std::pair<Value, Value>> members;
  if constexpr (detail::Described<T>) {
    detail::for_each_field<T>([&](const std::string& name, auto pointer) {
      if (Value value = encode(data.*pointer); !value.is_undefined())
        members.emplace_back(name, std::move(value));
    });
    return Value::map(members);
  } else if constexpr (detail::StringMap<T>) {
    for (const auto& [key, item] : data) members.emplace_back(key, encode(item));
    return Value::map(members);
  } else if constexpr (detail::Vector<T>) {
    std::vector<Value> items;
    items.reserve(data.size());
    for (const typename T::value_type& item : data) items.push_back(encode(item));
    return Value::list(items);
  } else if constexpr (detail::Optional<T>) {
    return data ? encode(*data) : Value();
  } else {
    return Value(data);
  }
}

/// What is missing or null leaves its part of `data` as it is. An error names the field.
template <typename T>
Result<> decode_into(T& data, const Value& value) {
  if (value.is_undefined() || value.is_null()) return {};
  Result<> outcome;
  const auto descend = [&](std::string_view step, auto& part, const Value& child) {
    if (!outcome) return;
    if (const auto decoded = decode_into(part, child); !decoded)
      outcome = detail::inside(step, decoded.error());
  };
  if constexpr (std::same_as<T, Value>) {
    data = value;
  } else if constexpr (detail::Optional<T>) {
    return decode_into(data.emplace(), value);
  } else if constexpr (detail::Described<T>) {
    if (!value.is_map()) return detail::mismatch(value, "a mapping");
    detail::for_each_field<T>(
        [&](const std::string& name, auto pointer) { descend(name, data.*pointer, value[name]); });
  } else if constexpr (detail::StringMap<T>) {
    if (!value.is_map()) return detail::mismatch(value, "a mapping");
    data.clear();
    for (std::size_t i = 0; i < value.keys().size(); ++i) {
      const std::string key(value.keys()[i].as_string());
      descend(key, data[key], value.values()[i]);
    }
  } else if constexpr (detail::Vector<T>) {
    if (!value.is_list()) return detail::mismatch(value, "a list");
    data.clear();
    for (const Value& child : value.items()) {
      typename T::value_type item{};
      descend(std::to_string(data.size()), item, child);
      data.push_back(std::move(item));
    }
  } else if constexpr (std::same_as<T, std::string>) {
    if (!value.is_string()) return detail::mismatch(value, "a string");
    data = value.as_string();
  } else if constexpr (std::same_as<T, bool>) {
    if (!value.is_bool()) return detail::mismatch(value, "a boolean");
    data = value.as_bool();
  } else if constexpr (std::integral<T>) {
    if (!value.is_int() || !std::in_range<T>(value.as_int()))
      return detail::mismatch(value, "an integer within range");
    data = static_cast<T>(value.as_int());
  } else {
    static_assert(std::floating_point<T>,
                  "a field of this type can't be decoded; is TACTILE_FIELDS missing?");
    if (!value.is_number()) return detail::mismatch(value, "a number");
    data = static_cast<T>(value.as_real());
  }
  return outcome;
}

template <typename T>
Result<T> decode(const Value& value) {
  T data{};
  if (auto decoded = decode_into(data, value); !decoded) return fail(std::move(decoded).error());
  return data;
}

}  // namespace tactile::kube

#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <optional>
#include <string_view>

#include "core/value.hpp"
#include "jinja/failure.hpp"

namespace tactile::jinja {

/// The arguments of a call. The names belong to the Program.
struct Arguments {
  boost::container::small_vector<Value, 4> positional;
  boost::container::small_vector<std::pair<std::string_view, Value>, 1> named;

  /// Matches them to parameters, of which the first `required` must be given. The rest may be undefined.
  template <typename... Names>
  [[nodiscard]] std::array<Value, sizeof...(Names)> bind(std::size_t required, Names... parameters) const {
    const std::array<std::string_view, sizeof...(Names)> names = {parameters...};
    std::array<Value, sizeof...(Names)> values;
    bind_into(values, names, required);
    return values;
  }
  void expect_none() const { bind_into({}, {}, 0); }
  void bind_into(std::span<Value> values, std::span<const std::string_view> names,
                 std::size_t required) const;

  friend bool identical(const Arguments& a, const Arguments& b);
};

/// Whether an optional argument is neither missing nor none.
inline bool is_given(const Value& argument) { return !argument.is_undefined() && !argument.is_null(); }
/// These fail for another type. A missing argument is `fallback`, if there is one.
std::int64_t integer_argument(const Value& argument, std::string_view name,
                              std::optional<std::int64_t> fallback = {});
std::size_t positive_argument(const Value& argument, std::string_view name,
                              std::optional<std::int64_t> fallback = {});
std::string_view string_argument(const Value& argument, std::string_view name);

}  // namespace tactile::jinja

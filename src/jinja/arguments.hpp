#pragma once

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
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

}  // namespace tactile::jinja

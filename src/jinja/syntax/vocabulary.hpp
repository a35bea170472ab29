#pragma once

#include <map>
#include <span>
#include <string>

#include "jinja/syntax/tree.hpp"

namespace tactile::jinja {

/// The names that the templates of one Program share.
class Vocabulary {
 public:
  static constexpr Symbol kLoop = 0;
  static constexpr Symbol kCaller = 1;
  static constexpr Symbol kRejected = 2;
  static constexpr Symbol kSelf = 3;
  static constexpr Symbol kSuper = 4;
  static constexpr Symbol kVarargs = 5;
  static constexpr Symbol kKwargs = 6;

  /// Knows the built-in filters and tests, and `extra_filters`, which must outlive it.
  explicit Vocabulary(std::span<const Filter> extra_filters);

  Symbol intern(std::string_view name);
  [[nodiscard]] const std::map<std::string, Symbol, std::less<>>& symbols() const { return symbols_; }
  Site new_site() { return sites_++; }

  /// Null if there is none of that name.
  [[nodiscard]] const Filter* filter(std::string_view name) const;
  [[nodiscard]] const Filter* test(std::string_view name) const;
  [[nodiscard]] const std::map<std::string_view, const Filter*>& filters() const { return filters_; }
  [[nodiscard]] const std::map<std::string_view, const Filter*>& tests() const { return tests_; }

 private:
  std::map<std::string, Symbol, std::less<>> symbols_;
  std::map<std::string_view, const Filter*> filters_;
  std::map<std::string_view, const Filter*> tests_;
  Site sites_ = 0;
};

}  // namespace tactile::jinja

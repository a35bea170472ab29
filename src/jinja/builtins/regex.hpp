#pragma once

#include <re2/re2.h>

#include <memory>
#include <vector>

#include "core/value.hpp"

namespace tactile::jinja {

/// Compiled once per thread, within a bounded cache. `flags` are RE2's letters, such as "im".
std::shared_ptr<const RE2> compile_regex(const Value& pattern, std::string_view flags = "");

/// Steps through the matches in a string. Groups are slices, and so keep their origin.
class Matches {
 public:
  /// Both must outlive it.
  Matches(const RE2& regex, const Value& string);

  /// Finds the next one.
  bool next();
  [[nodiscard]] std::size_t begin(std::size_t group = 0) const {
    return groups_[group].data() - text_.data();
  }
  [[nodiscard]] std::size_t end(std::size_t group = 0) const { return begin(group) + groups_[group].size(); }
  [[nodiscard]] bool took_part(std::size_t group) const { return groups_[group].data() != nullptr; }
  /// Empty if it took no part.
  [[nodiscard]] Value group(std::size_t group) const;

 private:
  const RE2& regex_;
  const Value& string_;
  std::string_view text_;
  std::vector<re2::StringPiece> groups_;
  std::size_t from_ = 0;
};

}  // namespace tactile::jinja

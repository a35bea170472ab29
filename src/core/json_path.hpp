#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile {

/// A path into an object as kubectl writes it, such as `metadata.labels['kubernetes.io/service-name']`,
/// `metadata.labels.kubernetes\.io/service-name`, `spec.ports[0].name` or `spec.rules[*].host`.
class JsonPath {
 public:
  static Result<JsonPath> parse(std::string_view text);

  /// Every value that the path leads to.
  [[nodiscard]] std::vector<Value> select(const Value& root) const;
  /// The value that it leads to, without a copy or an origin. Null if there is none, or a choice on the way.
  [[nodiscard]] const Value* follow_plain(const Value& root) const;
  /// `root` without what the path leads to. Untouched parts are shared.
  [[nodiscard]] Value erase(const Value& root) const;

  [[nodiscard]] bool is(std::string_view key) const { return steps_.size() == 1 && starts_with(key); }
  [[nodiscard]] bool starts_with(std::string_view key) const { return !steps_.empty() && steps_[0] == key; }

 private:
  /// A key, an index, or undefined for `*`.
  std::vector<Value> steps_;
};

}  // namespace tactile

#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/json_path.hpp"

namespace tactile::config {

/// A Kubernetes label or field selector. The empty one matches every object.
class Selector {
 public:
  /// Such as `app=web,tier in (a,b),!canary`.
  static Result<Selector> parse_labels(std::string_view text);
  /// Such as `type=kubernetes.io/tls,metadata.namespace!=kube-system`.
  static Result<Selector> parse_fields(std::string_view text);

  [[nodiscard]] bool matches(const Value& object) const;

 private:
  enum class Test : std::uint8_t { exists, among, greater, less };
  struct Requirement {
    /// Empty if it is about `field`.
    std::string label;
    JsonPath field;
    Test test = Test::among;
    bool negated = false;
    std::vector<std::string> values;

    [[nodiscard]] bool passes(const Value& object) const;
  };

  static Result<Requirement> parse_label_requirement(std::string_view& rest);

  std::vector<Requirement> requirements_;
};

}  // namespace tactile::config

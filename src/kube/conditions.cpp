#include "kube/conditions.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <vector>

#include "kube/fields.hpp"

namespace tactile::kube {
namespace {

constexpr std::string_view kTime = "lastTransitionTime";

bool identifies(const Value& key) {
  return key == "name" || key == "controllerName" || key.as_string().ends_with("Ref");
}

/// Of those that agree, the one at the same index comes first: it may be all that tells them apart.
Value counterpart(const Value& item, std::size_t index, const Value& observed) {
  const auto agrees = [&](const Value& other) {
    return std::ranges::all_of(item.keys(), [&](const Value& key) {
      return !identifies(key) || is_part_of(item[key.as_string()], other[key.as_string()]);
    });
  };
  const auto others = observed.items();
  if (index < others.size() && agrees(others[index])) return others[index];
  const auto found = std::ranges::find_if(others, agrees);
  return found == others.end() ? Value() : *found;
}

Value stamp(const Value& condition, const Value& observed) {
  if (!condition.is_map() || !condition[kTime].is_undefined()) return condition;
  for (const Value& earlier : observed.items()) {
    if (earlier["type"] == condition["type"] && earlier["status"] == condition["status"] &&
        earlier[kTime].is_string()) {
      return condition.with(kTime, earlier[kTime]);
    }
  }
  return condition.with(kTime, timestamp_now());
}

Value stamp_within(const Value& wanted, const Value& observed, bool is_conditions) {
  if (wanted.children().empty()) return wanted;
  std::vector<Value> children;
  for (const Value& child : wanted.children()) {
    if (wanted.is_map()) {
      const std::string_view key = wanted.keys()[children.size()].as_string();
      children.push_back(stamp_within(child, observed[key], key == "conditions"));
    } else if (is_conditions) {
      children.push_back(stamp(child, observed));
    } else {
      children.push_back(stamp_within(child, counterpart(child, children.size(), observed), false));
    }
  }
  return wanted.is_map() ? Value::map_like(wanted, children) : Value::list(children);
}

}  // namespace

std::string timestamp_now() { return fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr))); }

Value stamp_conditions(const Value& wanted_status, const Value& observed_status) {
  return stamp_within(wanted_status, observed_status, false);
}

}  // namespace tactile::kube

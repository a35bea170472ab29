#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/value.hpp"
#include "jinja/failure.hpp"

/// How templates see values: truth, iteration, members, order and edits.
namespace tactile::jinja {

class Machine;

bool truth(const Value& value);
/// A tracked sequence as a list; anything else as it is.
Value plain(const Value& value);
/// What a loop over `value` visits, each with its origin.
std::vector<Value> iterate(const Value& value);
/// The steps that it costs to read or make `value`, without what it nests.
inline std::uint64_t weight(const Value& value) {
  return value.children().size() + (value.as_string().size() / kBytesPerStep);
}
std::size_t length(const Value& value);
/// `value[key]` and `value.key`. Undefined if there is no such member.
Value member(Machine& machine, const Value& value, const Value& key);
/// Follows a path such as "spec.ports.0.name".
Value member_at_path(Machine& machine, Value value, const Value& path);
/// The place in a sequence that `key` names, counted from the end if negative.
std::optional<std::size_t> resolve_index(const Value& key, std::size_t size);
Value slice(const Value& value, const Value& start, const Value& stop, const Value& step);
bool contains(const Value& container, const Value& item);
/// Negative, zero or positive. Fails for kinds that have no order between them.
int compare(const Value& a, const Value& b);

/// Appends bytes that sort as the value does. No encoding is a prefix of another.
/// Kinds sort as undefined and null, numbers, strings, lists.
void append_sortable(std::string& bytes, const Value& value, bool ignore_case = false);

/// A new list or map that the template may edit.
Value editable(Value container);
Value editable_list(std::vector<Value> items);
/// Fails if a list would be too long.
[[noreturn]] void nests_too_deeply();
void check_list_size(std::size_t items);
/// Appends within that limit.
void push(std::vector<Value>& items, Value item);
/// Fails unless `container` may be edited now, by adding `addition`.
void check_edit(const Value& container, const Value& addition);
/// Notes that the iterations of the loop at `site` hold `container`, so that an edit runs that loop whole.
/// Returns whether it was still free.
bool pin(const Value& container, Site site);
/// A deep copy of whatever could still change in `value`, as plain data.
Value freeze(const Value& value);

}  // namespace tactile::jinja

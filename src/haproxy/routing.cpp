#include "haproxy/routing.hpp"

#include <map>

#include "haproxy/file_uses.hpp"

namespace tactile::haproxy {
namespace {

/// Stands for `use_backend` among the variables.
constexpr std::string_view kBackend = "(backend)";

struct Assignment {
  std::string_view expression;
  /// Whether it is a log format rather than a sample expression.
  bool is_format;
};

using Assignments = std::multimap<std::string_view, Assignment>;

std::string_view first_argument(std::string_view call) {
  call.remove_prefix(call.find('(') + 1);
  return call.substr(0, call.find_first_of(",)"));
}

void collect(const Words& words, Assignments& assignments) {
  if (words[0] == "use_backend" && contains(word_at(words, 1), "%")) {
    assignments.emplace(kBackend, Assignment{words[1], true});
  }
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string_view word = words[i];
    if (word.starts_with("set-var(") || word.starts_with("set-var-fmt(")) {
      assignments.emplace(first_argument(word), Assignment{word_at(words, i + 1), word[7] == '-'});
    }
    for (std::size_t at = 0; (at = word.find(",set-var(", at)) != std::string_view::npos; ++at) {
      assignments.emplace(first_argument(word.substr(at)), Assignment{word.substr(0, at), false});
    }
  }
}

/// Takes the last fetch or converter off a sample expression.
std::string_view take_last_call(std::string_view& expression) {
  const std::size_t open = expression.ends_with(')') ? expression.rfind('(') : std::string_view::npos;
  const std::size_t comma = expression.rfind(',', open);
  const std::string_view call = expression.substr(comma + 1);
  expression = expression.substr(0, comma == std::string_view::npos ? 0 : comma);
  return call;
}

/// Whether the call passes on its input, or whole tokens of it.
bool keeps_tokens(std::string_view call) {
  if (call.starts_with("set-var(")) return true;
  return (call.starts_with("field(") || call.starts_with("word(")) && contains(call, ",") &&
         tokens(call.substr(call.find(','))).empty();
}

bool is_closed(std::string_view variable, const Assignments& assignments, std::set<std::string_view>& seen) {
  if (!seen.insert(variable).second) return true;
  const auto [begin, end] = assignments.equal_range(variable);
  if (begin == end) return variable == kBackend;
  return std::all_of(begin, end, [&](const auto& entry) {
    auto [expression, is_format] = entry.second;
    if (has_variable(expression)) return false;
    if (is_format) {
      if (!contains(expression, "%")) return true;
      if (expression.rfind("%[") != 0 || !expression.ends_with(']')) return false;
      expression = expression.substr(2, expression.size() - 3);
    }
    std::string_view call = take_last_call(expression);
    while (keeps_tokens(call)) call = take_last_call(expression);
    if (call.starts_with("var(")) return is_closed(first_argument(call), assignments, seen);
    const auto maps = mentions_in({"", std::string(call)});
    return call.starts_with("str(") ||
           (!maps.empty() && (maps[0].uses & use::kAnyMap) != 0 && !contains(call, "_key("));
  });
}

}  // namespace

bool is_routing_rule(const Words& words) {
  if (words[0] == "use_backend" && contains(word_at(words, 1), "%")) return true;
  return std::ranges::any_of(words, [](const std::string& word) { return contains(word, "set-var"); });
}

Routing trace_routing(const std::vector<Words>& rules) {
  Assignments assignments;
  for (const Words& words : rules) collect(words, assignments);

  Routing routing;
  std::set<std::string> maps;
  std::vector<std::string_view> due{kBackend};
  while (!due.empty()) {
    const auto [begin, end] = assignments.equal_range(due.back());
    due.pop_back();
    for (auto entry = begin; entry != end; ++entry) {
      const std::string_view expression = entry->second.expression;
      for (const Mention& mention : mentions_in({"", std::string(expression)})) maps.insert(mention.path);
      for (const std::string_view token : tokens(expression)) {
        if (routing.literals.emplace(token).second) due.push_back(token);
      }
    }
  }
  for (const Words& words : rules) {
    for (const Mention& mention : mentions_in(words)) {
      if (maps.erase(mention.path) > 0) routing.maps.push_back(mention.path);
    }
  }
  std::set<std::string_view> seen;
  routing.closed = is_closed(kBackend, assignments, seen);
  return routing;
}

}  // namespace tactile::haproxy

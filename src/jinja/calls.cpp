#include "jinja/calls.hpp"

namespace tactile::jinja {
namespace {

/// Only a runaway recursion gets there. Its errors then show the start of the chain.
constexpr std::size_t kMostCalls = 100'000;

}  // namespace

std::string Call::describe() const {
  std::string text;
  for (const Call* call = this; call->outer != nullptr; call = call->outer) {
    const std::string from = call->site->position().to_string();
    const std::string line = call->macro == nullptr
                                 ? fmt::format("  included from {}\n", from)
                                 : fmt::format("  in {}, called from {}\n", call->macro->place.text(), from);
    // A recursion repeats itself.
    if (text.find(line) == std::string::npos) text += line;
  }
  return text;
}

Call* Calls::enter(Call* from, const Place* site, const Statement* macro) {
  for (Call* known : from->inner) {
    if (known->site == site && known->macro == macro) return known;
  }
  if (calls_.size() == kMostCalls) return from;
  return from->inner.emplace_back(&calls_.emplace_back(Call{from, site, macro}));
}

}  // namespace tactile::jinja

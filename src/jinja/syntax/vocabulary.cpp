#include "jinja/syntax/vocabulary.hpp"

#include "jinja/builtins/builtins.hpp"

namespace tactile::jinja {

Vocabulary::Vocabulary(std::span<const Filter> extra_filters)
    : symbols_{{"loop", kLoop},   {"caller", kCaller},   {"rejected", kRejected}, {"self", kSelf},
               {"super", kSuper}, {"varargs", kVarargs}, {"kwargs", kKwargs}} {
  for (const auto filters : {text_filters(), sequence_filters(), conversion_filters(), extra_filters}) {
    for (const Filter& filter : filters) filters_[filter.name] = &filter;
  }
  for (const Filter& test : jinja::tests()) tests_[test.name] = &test;
}

Symbol Vocabulary::intern(std::string_view name) {
  return symbols_.emplace(name, symbols_.size()).first->second;
}

const Filter* Vocabulary::filter(std::string_view name) const {
  const auto found = filters_.find(name);
  return found == filters_.end() ? nullptr : found->second;
}

const Filter* Vocabulary::test(std::string_view name) const {
  const auto found = tests_.find(name);
  return found == tests_.end() ? nullptr : found->second;
}

}  // namespace tactile::jinja

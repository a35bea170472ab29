#include "jinja/syntax/vocabulary.hpp"

#include "jinja/builtins/builtins.hpp"

namespace tactile::jinja {

Vocabulary::Vocabulary(std::span<const Filter> extra_filters)
    : symbols_{{"loop", kLoop},   {"caller", kCaller},   {"rejected", kRejected}, {"self", kSelf},
               {"super", kSuper}, {"varargs", kVarargs}, {"kwargs", kKwargs}} {
  for (const auto filters :
       {collection_filters(), conversion_filters(), data_filters(), number_filters(), order_filters(),
        regex_filters(), sequence_filters(), text_filters(), unit_filters(), url_filters(), extra_filters}) {
    for (const Filter& filter : filters) filters_[filter.name] = &filter;
  }
  for (const auto tests : {general_tests(), address_tests(), regex_tests()}) {
    for (const Filter& test : tests) tests_[test.name] = &test;
  }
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

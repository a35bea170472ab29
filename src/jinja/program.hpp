#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>

#include "jinja/calls.hpp"
#include "jinja/scope.hpp"
#include "jinja/syntax/vocabulary.hpp"

namespace tactile::jinja {

/// A set of templates compiled together, with their global variables. One thread at a time.
class Program {
 public:
  explicit Program(std::span<const Filter> extra_filters = {});
  Program(const Program&) = delete;

  /// With a `name`, other templates can include or import it.
  const Template& add(std::string_view source, Position where, const std::string& name = {});
  /// Call once, after the last `add`. Returns the errors of all templates.
  [[nodiscard]] Errors link();
  /// Sets a global variable. Call after `link`.
  void define(std::string_view name, Value value);

  [[nodiscard]] const Value& global(Symbol symbol) const { return globals_[symbol]; }
  [[nodiscard]] const Vocabulary& vocabulary() const { return vocabulary_; }
  /// Null if there is none of that name.
  [[nodiscard]] const Template* find(std::string_view name) const;
  /// Says so, with a near name.
  [[nodiscard]] std::string no_such_snippet(std::string_view name) const;
  /// Those that have a value, whether or not a template names them.
  [[nodiscard]] const std::set<std::string, std::less<>>& global_names() const { return global_names_; }
  /// The same text, for as long as the program lives.
  std::string_view keep(std::string_view name) { return *kept_.emplace(name).first; }
  Calls& calls() { return calls_; }
  /// Where the one import of a template that only defines macros is kept.
  ScopePointer& shared_module(const Template& module) { return modules_[&module]; }

 private:
  void resolve(Statement& statement);
  void link_block(Statement& block) const;

  Vocabulary vocabulary_;
  std::deque<Template> templates_;
  std::map<std::string, const Template*, std::less<>> named_;
  std::vector<Value> globals_;
  std::map<const Template*, ScopePointer> modules_;
  std::set<std::string, std::less<>> global_names_;
  std::set<std::string, std::less<>> kept_;
  Calls calls_;
  Errors errors_;
};

}  // namespace tactile::jinja

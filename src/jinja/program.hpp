#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "jinja/syntax/vocabulary.hpp"

namespace tactile::jinja {

struct Scope;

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
  /// Where the one import of a template that only defines macros is kept.
  std::shared_ptr<Scope>& shared_module(const Template& module) { return modules_[&module]; }

 private:
  void resolve(Statement& statement);

  Vocabulary vocabulary_;
  std::deque<Template> templates_;
  std::map<std::string, const Template*, std::less<>> named_;
  std::vector<Value> globals_;
  std::map<const Template*, std::shared_ptr<Scope>> modules_;
  Errors errors_;
};

}  // namespace tactile::jinja

#include "jinja/program.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "core/spelling.hpp"
#include "jinja/builtins/builtins.hpp"
#include "jinja/syntax/analysis.hpp"
#include "jinja/syntax/parser.hpp"

namespace tactile::jinja {
namespace {

using Kind = Statement::Kind;

template <typename Visit>
void for_each_statement(Body& body, const Visit& visit) {
  for (Statement& statement : body) {
    visit(statement);
    for (Body& inner : statement.bodies) for_each_statement(inner, visit);
  }
}

bool only_macros(const Template& module, std::size_t depth = 0) {
  return depth < kMaxCallDepth &&
         std::ranges::all_of(
             module.body,
             [&](const Statement& statement) {
               if (statement.kind == Kind::import || statement.kind == Kind::import_from) {
                 return statement.templates.size() == 1 && only_macros(*statement.templates[0], depth + 1);
               }
               return statement.kind == Kind::macro || statement.kind == Kind::text;
             });
}

}  // namespace

Program::Program(std::span<const Filter> extra_filters) : vocabulary_(extra_filters) {}

const Template& Program::add(std::string_view source, Position where, const std::string& name) {
  Template& added = templates_.emplace_back(Template{.where = std::move(where)});
  for (std::size_t i = 0; i < source.size(); ++i) {
    if (!source.substr(i).starts_with("\r\n")) added.source += source[i];
  }
  if (!name.empty()) named_[name] = &added;
  try {
    added.body = parse(added, vocabulary_);
  } catch (const SyntaxError& error) {
    errors_.push_back(error.place.error(error.message));
  }
  for_each_statement(added.body, [&](const Statement& statement) {
    added.extends |= statement.kind == Kind::extends;
    if (statement.kind == Kind::block)
      added.blocks[statement.bodies[0][0].place.text()] = statement.bodies[0].data();
  });
  return added;
}

Errors Program::link() {
  for (Template& each : templates_)
    for_each_statement(each.body, [&](Statement& statement) { resolve(statement); });
  for (Template& each : templates_)
    for_each_statement(each.body, [&](Statement& statement) { link_block(statement); });
  for (Template& each : templates_) {
    for_each_statement(each.body, analyse);
    each.only_macros = only_macros(each);
  }
  globals_.resize(vocabulary_.symbols().size());
  define_functions(*this);
  return std::move(errors_);
}

void Program::resolve(Statement& statement) {
  const Kind kind = statement.kind;
  if (kind != Kind::include && kind != Kind::include_glob && kind != Kind::import && kind != Kind::extends &&
      kind != Kind::import_from)
    return;
  const Expression& choice = statement.expressions[0];
  const std::string name(choice.value.as_string());
  if (choice.kind != Expression::Kind::constant || !choice.value.is_string()) {
    if (kind == Kind::include_glob)
      errors_.push_back(choice.place.error("the pattern must be a string literal"));
  } else if (kind == Kind::include_glob) {
    for (const auto& [candidate, snippet] : named_) {
      if (fnmatch(name.c_str(), candidate.c_str(), 0) == 0) statement.templates.push_back(snippet);
    }
  } else if (const Template* snippet = find(name)) {
    statement.templates.push_back(snippet);
  } else if (!statement.ignore_missing) {
    errors_.push_back(choice.place.error(no_such_snippet(name)));
  }
}

void Program::link_block(Statement& block) const {
  if (block.kind != Kind::block || !block.with_context) return;
  block.counts = std::ranges::any_of(templates_, [&](const Template& each) {
    const auto text = each.blocks.find(block.bodies[0][0].place.text());
    return text != each.blocks.end() && may_read_loop(*text->second);
  });
}

void Program::define(std::string_view name, Value value) {
  global_names_.emplace(name);
  const auto used = vocabulary_.symbols().find(name);
  if (used != vocabulary_.symbols().end()) globals_[used->second] = std::move(value);
}

std::string Program::no_such_snippet(std::string_view name) const {
  return fmt::format("there is no snippet '{}'{}", name, did_you_mean(name, names_in(named_)));
}

const Template* Program::find(std::string_view name) const {
  const auto found = named_.find(name);
  return found == named_.end() ? nullptr : found->second;
}

}  // namespace tactile::jinja

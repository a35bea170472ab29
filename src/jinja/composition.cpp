#include "core/spelling.hpp"
#include "jinja/machine.hpp"
#include "jinja/values.hpp"

namespace tactile::jinja {
namespace {

using Kind = Statement::Kind;

/// The variable `self`. It lives among a template's top-level variables, which are those that its blocks see.
class Lineage final : public Dynamic {
 public:
  explicit Lineage(std::vector<const Template*> chain) : templates(std::move(chain)) {}
  [[nodiscard]] std::string_view type_name() const override { return "template"; }
  [[nodiscard]] Value attribute(Machine& machine, std::string_view name) const override {
    return machine.find_block(name);
  }
  [[nodiscard]] bool identical(const Object& other) const override {
    const auto* lineage = dynamic_cast<const Lineage*>(&other);
    return lineage != nullptr && templates == lineage->templates;
  }

  /// Each extends the next.
  const std::vector<const Template*> templates;
};

/// The first of these templates' blocks of that name, whose `super` is the next.
Value block_in(std::span<const Template* const> templates, std::string_view name, const ScopePointer& scope) {
  if (templates.empty()) return {};
  Value next = block_in(templates.subspan(1), name, scope);
  const auto own = templates[0]->blocks.find(name);
  if (own == templates[0]->blocks.end()) return next;
  ScopePointer inner = child_of(scope);
  inner->variables.push_back({Vocabulary::kSuper, nullptr, std::move(next)});
  return Value::make<Macro>(*own->second, std::move(inner));
}

}  // namespace

ScopePointer Machine::run_template(const Template& source, ScopePointer parent) {
  ScopePointer outer = std::exchange(scope_, open_scope(std::move(parent)));
  const Template* outer_parent = std::exchange(parent_, nullptr);
  std::vector<const Template*> chain;
  for (const Template* next = &source; next != nullptr; next = std::exchange(parent_, nullptr)) {
    if (source.extends || !source.blocks.empty()) {
      if (std::ranges::count(chain, next) > 0) raise("templates extend each other in a circle");
      chain.push_back(next);
      set(Vocabulary::kSelf, Value::make<Lineage>(chain));
    }
    execute(next->body);
  }
  parent_ = outer_parent;
  return std::exchange(scope_, std::move(outer));
}

void Machine::extend(const Statement& statement) {
  if (parent_ != nullptr) raise("the template extends another already");
  parent_ = choose_template(statement);
}

Value Machine::find_block(std::string_view name, bool scoped) const {
  for (const ScopePointer* level = &scope_; *level; level = &(*level)->parent) {
    for (const Scope::Variable& variable : (*level)->variables) {
      if (variable.symbol != Vocabulary::kSelf) continue;
      if (const auto* self = variable.value.as<Lineage>())
        return block_in(self->templates, name, scoped ? scope_ : *level);
    }
  }
  return {};
}

void Machine::block(const Statement& statement) {
  const Value macro = find_block(statement.bodies[0][0].place.text(), statement.with_context);
  if (macro.is_undefined()) raise("a block needs `self`, which has been set to something else");
  run_macro(*macro.as<Macro>(), {});
}

const Template* Machine::choose_template(const Statement& statement) {
  if (!statement.templates.empty()) return statement.templates[0];
  const Value choice = plain(evaluate(statement.expressions[0]));
  if (!statement.ignore_missing) require_defined(statement.expressions[0], choice);
  place_ = &statement.place;
  for (const Value& name : choice.is_list() ? choice.items() : std::span(&choice, 1)) {
    if (const Template* found = program_.find(name.as_string())) return found;
  }
  if (statement.ignore_missing) return nullptr;
  throw Failure{program_.no_such_snippet(to_text(freeze(choice)).as_string()), source_of(choice)};
}

void Machine::include(const Statement& statement) {
  const auto run_snippet = [&](const Template& snippet) {
    place_ = &statement.place;
    nested(nullptr, [&] { run_template(snippet, statement.with_context ? scope_ : nullptr); });
  };
  if (statement.kind == Kind::include_glob) {
    for (const Template* snippet : statement.templates) run_snippet(*snippet);
  } else if (const Template* snippet = choose_template(statement)) {
    run_snippet(*snippet);
  }
}

void Machine::import_module(const Statement& statement) {
  const Template& module = *choose_template(statement);
  ScopePointer own;
  ScopePointer& exports =
      module.only_macros && !statement.with_context ? program_.shared_module(module) : own;
  const auto run = [&] { exports = run_template(module, statement.with_context ? scope_ : nullptr); };
  if (!exports) capture([&] { nested(nullptr, run); });
  if (statement.kind == Kind::import) return set(statement.symbol, Value::make<Module>(exports));

  for (std::size_t i = 1; i < statement.expressions.size(); i += 2) {
    const Expression& name = statement.expressions[i];
    place_ = &name.place;
    std::optional<Value> value = exported(exports, name.symbol);
    if (!value) {
      raise("the snippet defines no '{}'{}", name.place.text(),
            did_you_mean(name.place.text(), variable_names(exports, program_.vocabulary())));
    }
    set(statement.expressions[i + 1].symbol, *std::move(value));
  }
}

}  // namespace tactile::jinja

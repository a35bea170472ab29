#include "jinja/syntax/analysis.hpp"

#include <algorithm>
#include <set>

#include "jinja/syntax/vocabulary.hpp"

namespace tactile::jinja {
namespace {

using Kind = Statement::Kind;

/// Collects the variables that are read where they aren't surely set. It may find too many, never too few.
class Reads {
 public:
  explicit Reads(bool follow_includes) : follow_includes_(follow_includes) {}

  /// Visits what runs once per iteration or call.
  FreeVariables of(const Statement& owner) {
    visit_inside(owner);
    return {{found_.begin(), found_.end()}, all_ || found_.contains(Vocabulary::kSelf)};
  }

 private:
  void visit_inside(const Statement& owner, bool binds_loop = false) {
    const std::size_t outer = bound_.size();
    if (owner.kind == Kind::loop) {
      bind(owner.expressions[0]);
      if (owner.expressions.size() > 2) visit(owner.expressions[2]);
      if (binds_loop) bound_.push_back(Vocabulary::kLoop);  // In the condition, it is the outer loop's.
    } else {
      for (const Expression& fallback : owner.expressions) visit(fallback);
      bound_.insert(bound_.end(), owner.parameters.begin(), owner.parameters.end());
    }
    if (!owner.bodies.empty()) visit(owner.bodies[0]);
    bound_.resize(outer);
  }

  void bind(const Expression& target) {
    if (target.kind == Expression::Kind::member) return visit(target);
    if (target.kind == Expression::Kind::variable) bound_.push_back(target.symbol);
    for (const Expression& part : target.operands) bind(part);
  }

  void read(Symbol symbol) {
    if (std::ranges::count(bound_, symbol) == 0) found_.insert(symbol);
  }

  void visit(const Expression& expression) {
    if (expression.kind == Expression::Kind::variable) read(expression.symbol);
    for (const Expression& operand : expression.operands) visit(operand);
  }

  void visit(const Body& body) {
    const std::size_t outer = bound_.size();
    for (const Statement& statement : body) visit(statement);
    bound_.resize(outer);
  }

  void visit(const Statement& statement) {
    switch (statement.kind) {
      case Kind::loop:
        visit(statement.expressions[1]);
        if (statement.bodies.size() > 1) visit(statement.bodies[1]);
        return visit_inside(statement, true);
      case Kind::macro:
        // The body of a `call` is a macro for the callee alone.
        if (statement.symbol != Vocabulary::kCaller) bound_.push_back(statement.symbol);
        return visit_inside(statement);
      case Kind::assign:
        for (const Body& body : statement.bodies) visit(body);
        visit(statement.expressions[1]);
        return bind(statement.expressions[0]);
      case Kind::block:
        all_ = true;
        if (statement.counts) read(Vocabulary::kLoop);
        return;
      case Kind::extends:
      case Kind::include:
      case Kind::include_glob:
      case Kind::import:
      case Kind::import_from:
        return visit_other_templates(statement);
      default:
        for (const Expression& expression : statement.expressions) visit(expression);
        for (const Body& body : statement.bodies) visit(body);
    }
  }

  void visit_other_templates(const Statement& statement) {
    visit(statement.expressions[0]);
    if (statement.with_context && follow_includes_) {
      all_ = all_ || statement.expressions[0].kind != Expression::Kind::constant;
      for (const Template* other : statement.templates) {
        if (!open_.insert(other).second) continue;
        visit(other->body);
        open_.erase(other);
      }
    }
    if (statement.kind == Kind::import) bound_.push_back(statement.symbol);
    for (std::size_t i = 2; i < statement.expressions.size(); i += 2) bind(statement.expressions[i]);
  }

  bool follow_includes_;
  std::vector<Symbol> bound_;
  std::set<Symbol> found_;
  std::set<const Template*> open_;
  bool all_ = false;
};

bool breaks(const Body& body) {
  return std::ranges::any_of(body, [](const Statement& statement) {
    if (statement.kind == Kind::loop) return statement.bodies.size() > 1 && breaks(statement.bodies[1]);
    return statement.kind == Kind::break_loop || std::ranges::any_of(statement.bodies, breaks);
  });
}

const char* whole_because(const Statement& loop) {
  if (loop.recursive) return "it is recursive";
  if (loop.counts) return "it reads `loop`";
  if (breaks(loop.bodies[0])) return "it has a `break`";
  if (loop.expressions.size() > 2 && loop.bodies.size() > 1) return "it has both `if` and `else`";
  return loop.after_extends ? "it comes after `extends`, outside any block" : nullptr;
}

}  // namespace

bool may_read_loop(const Statement& macro) {
  const FreeVariables free = Reads(true).of(macro);
  return free.all || free.names(Vocabulary::kLoop);
}

void analyse(Statement& statement) {
  if (statement.kind != Kind::loop && statement.kind != Kind::macro) return;
  statement.free = Reads(true).of(statement);
  statement.takes_extras =
      statement.free.names(Vocabulary::kVarargs) || statement.free.names(Vocabulary::kKwargs);
  if (statement.kind == Kind::macro) return;

  const FreeVariables written = Reads(false).of(statement);
  statement.counts = written.names(Vocabulary::kLoop);
  statement.sees_rejected = written.names(Vocabulary::kRejected);
  statement.whole_because = whole_because(statement);
}

}  // namespace tactile::jinja

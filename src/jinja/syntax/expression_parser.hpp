#pragma once

#include <initializer_list>
#include <vector>

#include "jinja/syntax/lexer.hpp"
#include "jinja/syntax/vocabulary.hpp"

namespace tactile::jinja {

[[noreturn]] void unknown(std::string_view what, Place name, std::span<const std::string_view> known);

/// Reads tokens, and the expressions that they form. Throws SyntaxError.
class ExpressionParser {
 public:
  ExpressionParser(const Template& source, Vocabulary& vocabulary);

  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const;
  const Token& take();
  /// Whether a coming token is this name or sign.
  [[nodiscard]] bool sees(std::string_view word, std::size_t ahead = 0) const;
  bool accept(std::string_view word);
  void expect(std::string_view word);
  const Token& expect(Token::Kind kind, std::string_view description);
  [[noreturn]] void refuse(std::string_view expected) const;

  /// One expression, or several with commas between them, as a list.
  Expression tuple(bool allow_conditional = true);
  Expression expression();
  Expression variable();
  /// Applies filters such as `a | b(1)` to `input`. The first has no bar before it.
  Expression filters(Expression input);

  /// Counts a level of nesting for as long as it lives.
  class Level {
   public:
    explicit Level(ExpressionParser& parser);
    Level(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    std::size_t& depth_;
  };

 private:
  using Kind = Expression::Kind;
  using Signs = std::initializer_list<std::pair<std::string_view, Operator>>;

  template <typename... Operands>
  Expression node(Kind kind, Place start, Operands... operands);
  Expression finish(Expression expression) const;
  Expression chain(std::string_view word, Kind kind, Expression (ExpressionParser::*operand)());
  Expression binary(Signs signs, Expression (ExpressionParser::*operand)());
  Expression disjunction();
  Expression conjunction();
  Expression negation();
  Expression comparison();
  Expression sum();
  Expression concatenation();
  Expression product();
  Expression power();
  Expression filtered();
  Expression signed_term();
  Expression postfix(Expression object);
  Expression subscript(Expression object);
  Expression test(Expression input);
  Expression primary();
  Expression map();
  void arguments(Expression& call);

  Vocabulary& vocabulary_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
};

}  // namespace tactile::jinja

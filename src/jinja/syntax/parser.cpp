#include "jinja/syntax/parser.hpp"

#include <algorithm>
#include <set>

#include "jinja/syntax/expression_parser.hpp"

namespace tactile::jinja {
namespace {

constexpr std::string_view kTags[] = {"if",           "for",    "set",   "with",   "macro",    "call",
                                      "filter",       "do",     "print", "block",  "extends",  "include",
                                      "include_glob", "import", "from",  "break",  "continue", "raw",
                                      "else",         "elif",   "endif", "endfor", "return"};

class Parser {
 public:
  Parser(const Template& source, Vocabulary& vocabulary) : in_(source, vocabulary), vocabulary_(vocabulary) {}

  Body run() { return body({}, {}); }

 private:
  using Kind = Statement::Kind;

  /// Reads statements up to a tag that starts with one of `closers`, and leaves that word to be read.
  Body body(Place opener, std::initializer_list<std::string_view> closers) {
    const ExpressionParser::Level level(in_);
    Body statements;
    while (true) {
      const Token& token = in_.take();
      if (token.kind == Token::Kind::end) {
        if (closers.size() == 0) return statements;
        throw SyntaxError{
            opener, fmt::format("this '{}' is never closed with '{}'", opener.text(), *std::rbegin(closers))};
      }
      if (token.kind == Token::Kind::text) {
        statements.push_back({.place = token.place, .after_extends = after_extends_});
      } else if (token.kind == Token::Kind::print_begin) {
        statements.push_back(
            {.kind = Kind::print, .place = in_.peek().place, .after_extends = after_extends_});
        statements.back().expressions.push_back(in_.tuple());
        in_.expect(Token::Kind::print_end, "'}}'");
      } else if (std::ranges::any_of(closers, [&](std::string_view closer) { return in_.sees(closer); })) {
        return statements;
      } else {
        statements.push_back(statement());
        end_tag();
      }
    }
  }

  void end_tag() { in_.expect(Token::Kind::block_end, "'%}'"); }
  /// Of a tag that has a body.
  void end_opener() {
    in_.accept(":");
    end_tag();
  }

  /// Ends the open tag, and adds the body up to and including the word `closer`.
  void add_block(Statement& owner, std::string_view closer) {
    end_opener();
    owner.bodies.push_back(body(owner.place, {closer}));
    in_.take();
  }

  Statement statement() {
    Statement made{.place = in_.expect(Token::Kind::name, "the name of a tag").place};
    const std::string_view tag = made.place.text();
    const bool was_top = std::exchange(at_top_, at_top_ && (tag == "if" || tag == "extends"));
    made.after_extends =
        after_extends_ && (tag == "filter" || tag == "print" || tag == "block" || tag == "for");
    if (tag == "if") {
      branch(made);
    } else if (tag == "block") {
      block(made);
    } else if (tag == "extends") {
      if (!at_top_) throw SyntaxError{made.place, "'extends' can be inside no tag but 'if'"};
      made.kind = Kind::extends;
      made.expressions.push_back(in_.expression());
      made.with_context = after_extends_ = true;
    } else if (tag == "for") {
      loop(made);
    } else if (tag == "set") {
      assign(made);
    } else if (tag == "with") {
      with(made);
    } else if (tag == "macro") {
      macro(made);
    } else if (tag == "call") {
      call_block(made);
    } else if (tag == "filter") {
      made.kind = Kind::print;
      made.expressions.push_back(in_.filters(captured(made)));
      add_detached_block(made, "endfilter");
    } else if (tag == "do" || tag == "print") {
      made.kind = tag == "do" ? Kind::discard : Kind::print;
      made.expressions.push_back(in_.tuple());
    } else if (tag == "include" || tag == "include_glob") {
      include(made);
    } else if (tag == "import" || tag == "from") {
      import_names(made);
    } else if (tag == "break" || tag == "continue") {
      if (!in_loop_) throw SyntaxError{made.place, fmt::format("'{}' is outside any loop", tag)};
      made.kind = tag == "break" ? Kind::break_loop : Kind::continue_loop;
    } else if (tag == "return") {
      if (macro_ == nullptr) throw SyntaxError{made.place, "'return' must be in a macro's own body"};
      macro_->returns = true;
      made.kind = Kind::return_value;
      made.expressions.push_back(in_.tuple());
    } else if (tag.starts_with("end") || tag == "else" || tag == "elif") {
      throw SyntaxError{made.place, fmt::format("'{}' doesn't match the open tag", tag)};
    } else {
      unknown("tag", made.place, kTags);
    }
    at_top_ = was_top;
    return made;
  }

  static Expression captured(const Statement& block) {
    return {.kind = Expression::Kind::captured, .place = block.place};
  }

  /// A block from which `break`, `continue` and `return` can't reach what is around it, and which no
  /// `extends` silences.
  void add_detached_block(Statement& owner, std::string_view closer) {
    const bool in_loop = std::exchange(in_loop_, false);
    const bool after_extends = std::exchange(after_extends_, false);
    Statement* macro = std::exchange(macro_, closer == "endmacro" ? &owner : nullptr);
    add_block(owner, closer);
    in_loop_ = in_loop;
    after_extends_ = after_extends;
    macro_ = macro;
  }

  void block(Statement& made) {
    made.kind = Kind::block;
    Statement text{.kind = Kind::macro, .place = in_.expect(Token::Kind::name, "the block's name").place};
    if (!blocks_.insert(text.place.text()).second)
      throw SyntaxError{text.place, fmt::format("there is a block '{}' already", text.place.text())};
    made.with_context = in_.accept("scoped");
    const bool required = in_.accept("required");
    add_detached_block(text, "endblock");
    in_.accept(text.place.text());
    const auto is_blank = [](const Statement& part) {
      return part.kind == Kind::text &&
             part.place.text().find_first_not_of(" \t\n") == std::string_view::npos;
    };
    if (required && !std::ranges::all_of(text.bodies[0], is_blank))
      throw SyntaxError{text.place, "a required block may hold only comments and white space"};
    if (required) text.bodies.clear();
    made.bodies.emplace_back().push_back(std::move(text));
  }

  void branch(Statement& made) {
    made.kind = Kind::branch;
    do {
      made.expressions.push_back(in_.tuple());
      end_opener();
      made.bodies.push_back(body(made.place, {"elif", "else", "endif"}));
    } while (in_.accept("elif"));
    if (in_.take().place.text() == "else") add_block(made, "endif");
  }

  /// A name, or a field of the namespace of that name.
  Expression destination(bool allow_fields) {
    Expression into = in_.variable();
    if (!allow_fields || !in_.accept(".")) return into;
    const Place name = in_.expect(Token::Kind::name, "the name of a field").place;
    Expression field{.kind = Expression::Kind::member, .place = into.place};
    field.operands.push_back(std::move(into));
    field.operands.push_back({.place = name, .value = name.text()});
    return field;
  }

  /// One destination, or several to unpack into.
  Expression target(bool allow_fields = false) {
    const ExpressionParser::Level level(in_);
    Expression all{.kind = Expression::Kind::list, .place = in_.peek().place};
    bool has_comma = false;
    do {
      const bool nested = in_.accept("(");
      all.operands.push_back(nested ? target() : destination(allow_fields));
      if (nested) in_.expect(")");
      has_comma |= in_.sees(",");
    } while (in_.accept(",") && !in_.sees(")") && !in_.sees("in") && !in_.sees("="));
    return !has_comma ? std::move(all.operands[0]) : std::move(all);
  }

  void loop(Statement& made) {
    made.kind = Kind::loop;
    made.site = vocabulary_.new_site();
    made.expressions.push_back(target());
    in_.expect("in");
    made.expressions.push_back(in_.tuple(false));
    if (in_.accept("if")) made.expressions.push_back(in_.expression());
    made.recursive = in_.accept("recursive");
    end_opener();
    const bool outer = std::exchange(in_loop_, true);
    // A recursive loop is called, so a `return` would end only that call.
    Statement* macro = std::exchange(macro_, made.recursive ? nullptr : macro_);
    made.bodies.push_back(body(made.place, {"else", "endfor"}));
    in_loop_ = outer;
    if (in_.take().place.text() == "else") add_block(made, "endfor");
    macro_ = macro;
  }

  void assign(Statement& made) {
    made.kind = Kind::assign;
    made.expressions.push_back(target(true));
    if (in_.accept("=")) {
      made.expressions.push_back(in_.tuple());
      return;
    }
    made.expressions.push_back(in_.accept("|") ? in_.filters(captured(made)) : captured(made));
    add_detached_block(made, "endset");
  }

  void with(Statement& made) {
    made.kind = Kind::with;
    while (in_.peek().kind == Token::Kind::name || in_.sees("(")) {
      made.expressions.push_back(target());
      in_.expect("=");
      made.expressions.push_back(in_.expression());
      if (!in_.accept(",")) break;
    }
    add_block(made, "endwith");
  }

  void parameters(Statement& made) {
    while (!in_.sees(")")) {
      const Expression name = in_.variable();
      made.parameters.push_back(name.symbol);
      made.parameter_names.push_back(name.place.text());
      if (in_.accept("=")) {
        made.expressions.push_back(in_.expression());
      } else if (!made.expressions.empty()) {
        in_.refuse("a default, since the parameter before has one");
      }
      if (!in_.accept(",")) break;
    }
    in_.expect(")");
  }

  void macro(Statement& made) {
    made.kind = Kind::macro;
    const Expression name = in_.variable();
    made.symbol = name.symbol;
    in_.expect("(");
    parameters(made);
    add_detached_block(made, "endmacro");
    made.place = name.place;
  }

  void call_block(Statement& made) {
    made.kind = Kind::call_block;
    Statement caller{.kind = Kind::macro, .place = made.place, .symbol = Vocabulary::kCaller};
    if (in_.accept("(")) parameters(caller);
    made.expressions.push_back(in_.expression());
    if (made.expressions[0].kind != Expression::Kind::call)
      throw SyntaxError{made.place, "'call' needs a call"};
    add_detached_block(caller, "endcall");
    made.bodies.emplace_back().push_back(std::move(caller));
  }

  void context_choice(Statement& made) {
    if (!in_.sees("context", 1)) return;
    made.with_context = in_.accept("with");
    if (!made.with_context) in_.expect("without");
    in_.take();
  }

  void include(Statement& made) {
    made.kind = made.place.text() == "include" ? Kind::include : Kind::include_glob;
    made.expressions.push_back(in_.expression());
    made.ignore_missing = in_.accept("ignore");
    if (made.ignore_missing) in_.expect("missing");
    made.with_context = true;
    context_choice(made);
  }

  void import_names(Statement& made) {
    made.kind = made.place.text() == "import" ? Kind::import : Kind::import_from;
    made.expressions.push_back(in_.expression());
    if (made.kind == Kind::import) {
      in_.expect("as");
      made.symbol = in_.variable().symbol;
    } else {
      in_.expect("import");
      do {
        const Expression exported = in_.variable();
        made.expressions.push_back(exported);
        made.expressions.push_back(in_.accept("as") ? in_.variable() : exported);
      } while (in_.accept(","));
    }
    context_choice(made);
  }

  ExpressionParser in_;
  Vocabulary& vocabulary_;
  bool in_loop_ = false;
  /// The macro that a `return` would end.
  Statement* macro_ = nullptr;
  /// Inside no tag but `if`.
  bool at_top_ = true;
  bool after_extends_ = false;
  std::set<std::string_view> blocks_;
};

}  // namespace

Body parse(const Template& source, Vocabulary& vocabulary) { return Parser(source, vocabulary).run(); }

}  // namespace tactile::jinja

#pragma once

#include <vector>

#include "jinja/syntax/tree.hpp"

namespace tactile::jinja {

struct Token {
  enum class Kind : std::uint8_t {
    text,
    print_begin,
    print_end,
    block_begin,
    block_end,
    name,
    literal,
    sign,
    end
  };

  Kind kind;
  Place place;
  /// Of a literal.
  Value value;
};

/// Splits a template, with `trim_blocks` and `lstrip_blocks` applied. The last token is `end`.
/// Throws SyntaxError.
std::vector<Token> tokenize(const Template& source);

}  // namespace tactile::jinja

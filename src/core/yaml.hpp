#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile {

/// Where a node of a document was written, and likewise its members and items.
struct YamlPlace {
  /// Of the key for a member of a mapping, else of the node.
  Position where;
  /// Of a scalar's first character: for a block scalar, on the line after its header. Where folding
  /// or escapes make the scalar's lines differ from the file's, line 1 of "FILE:LINE:COLUMN (text)".
  Position content;
  /// By key, or by decimal index.
  std::map<std::string, YamlPlace, std::less<>> children;
};

struct YamlDocument {
  Value value;
  YamlPlace place;
};

/// That of UTF-8.
std::string_view without_byte_order_mark(std::string_view text);

/// Parses every document that isn't empty. JSON is YAML too. `file` names the text in errors.
/// Plain scalars get the types that kubectl gives them; keys are strings, as written.
/// Without `with_places`, only the places of each document's root and of the items of its `items` are kept.
Result<std::vector<YamlDocument>> parse_yaml(std::string_view text, const std::string& file,
                                             bool with_places = false, int first_line = 1);

/// Likewise, with places, for a text that is the `content` of a scalar in another document.
Result<std::vector<YamlDocument>> parse_embedded_yaml(std::string_view text, const Position& content);

}  // namespace tactile

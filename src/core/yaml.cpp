#include "core/yaml.hpp"

#include <yaml.h>

#include <algorithm>
#include <boost/endian/conversion.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <charconv>
#include <new>
#include <optional>
#include <unordered_map>

#include "core/encoding.hpp"
#include "core/json.hpp"
#include "core/sharing.hpp"
#include "core/yaml_scalar.hpp"

namespace tactile {
namespace {

constexpr std::size_t kDepthLimit = 256;
/// How many nodes anchors and aliases may stand for, besides one for every two bytes of input.
constexpr std::size_t kAliasAllowance = 100'000;
/// A long scalar counts as one node for each of these.
constexpr std::size_t kBytesPerNode = 64;
constexpr std::string_view kNoBreakSpace = "; a no-break space (U+00A0) stands where a space should";

std::string_view view(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

/// It looks like a space, but YAML reads it as part of a word.
bool has_stray_no_break_space(std::string_view text) {
  return text.starts_with("\u00A0") || text.find(":\u00A0") != std::string_view::npos;
}

/// Drops the first `count` lines of `text`.
void skip_lines(std::string_view& text, std::size_t count) {
  for (; count > 0 && !text.empty(); --count)
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
}

/// A cause of a syntax error on `line` that libyaml doesn't name and that is hard to see.
std::string_view hidden_cause(std::string_view text, std::size_t line) {
  skip_lines(text, line == 0 ? 0 : line - 1);
  const std::string_view previous = text.substr(0, text.find('\n'));
  skip_lines(text, line == 0 ? 0 : 1);
  text = text.substr(0, text.find('\n'));
  if (text.find('\t') < text.find_first_not_of(" \t")) return "; indent with spaces, not tabs";
  if (text.starts_with("```")) return "; remove the Markdown fence";
  return has_stray_no_break_space(text) || has_stray_no_break_space(previous) ? kNoBreakSpace : "";
}

struct Node {
  Value value;
  YamlPlace place;
  /// The size and the depth with every alias written out.
  std::size_t weight = 1;
  std::size_t height = 0;

  void count(const Node& child) {
    weight += child.weight;
    height = std::max(height, child.height + 1);
  }
};

/// The members of a mapping that is being read.
struct Members {
  std::vector<Value> keys;
  std::vector<Value> values;
  std::vector<int> lines;
  /// Only once there are too many keys to search.
  std::unordered_map<std::string, std::size_t> index;

  /// The line of an earlier member with this key, if there is one.
  std::optional<int> line_of(std::string_view key) {
    constexpr std::size_t kFewKeys = 16;
    if (keys.size() <= kFewKeys) {
      const auto found = std::ranges::find(keys, key, &Value::as_string);
      return found == keys.end() ? std::nullopt : std::optional(lines[found - keys.begin()]);
    }
    for (std::size_t i = index.size(); i < keys.size(); ++i) index.emplace(keys[i].as_string(), i);
    const auto found = index.find(std::string(key));
    return found == index.end() ? std::nullopt : std::optional(lines[found->second]);
  }

  void add(Value key, Value value, int line) {
    constexpr std::size_t kUsualKeys = 6;
    keys.reserve(kUsualKeys);
    values.reserve(kUsualKeys);
    lines.reserve(kUsualKeys);
    keys.push_back(std::move(key));
    values.push_back(std::move(value));
    lines.push_back(line);
  }
};

/// Without its byte order mark.
std::string as_utf8(std::string_view text) {
  const bool is_little = text.starts_with("\xff\xfe");
  if (!is_little && !text.starts_with("\xfe\xff")) return std::string(without_byte_order_mark(text));
  std::u16string units;
  for (std::size_t at = 2; at + 1 < text.size(); at += 2) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(&text[at]);
    units += static_cast<char16_t>(is_little ? boost::endian::load_little_u16(bytes)
                                             : boost::endian::load_big_u16(bytes));
  }
  return boost::locale::conv::utf_to_utf<char>(units);
}

/// YAML has no surrogate pairs, and JSON no other escape for those characters. The columns after one shift.
std::string without_surrogate_pairs(std::string_view json) {
  constexpr std::size_t kEscape = 6;
  const auto unit = [&](std::size_t at) {
    unsigned value = 0;
    if (json.substr(at).starts_with("\\u")) std::from_chars(&json[at + 2], &json[at + 2] + 4, value, 16);
    return value;
  };
  std::string text;
  for (std::size_t at = 0; at < json.size(); ++at) {
    const unsigned high = json[at] == '\\' ? unit(at) : 0;
    if (high >= 0xD800 && high < 0xDC00) {
      text += fmt::format("\\U{:08X}", 0x10000 + ((high & 0x3FF) << 10) + (unit(at + kEscape) & 0x3FF));
      at += (2 * kEscape) - 1;
    } else {
      text += json[at];
      if (json[at] == '\\') text += json[++at];
    }
  }
  return text;
}

/// Recursive descent over libyaml's events. A reading function starts at its node's first event,
/// and ends at its last.
class Parser {
 public:
  Parser(std::string_view text, Position start, bool with_places)
      : text_(text.empty() ? "" : text),
        start_(std::move(start)),
        with_places_(with_places),
        alias_budget_(kAliasAllowance + (text.size() / 2)) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text_.data()), text_.size());
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;
  ~Parser() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  Result<std::vector<YamlDocument>> documents() {
    std::vector<YamlDocument> documents;
    while (advance() && event_.type != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      anchors_.clear();
      in_items_ = false;
      Node root;
      if (!advance()) break;
      const Position where = here();
      if (!read(root, 0)) break;
      root.place.where = where;
      if (!root.value.is_null()) documents.push_back({std::move(root.value), std::move(root.place)});
    }
    if (!error_.message.empty()) return fail(error_);
    return documents;
  }

 private:
  [[nodiscard]] int line_of(std::size_t line) const { return start_.line + static_cast<int>(line); }
  [[nodiscard]] Position at(std::size_t line, std::size_t column) const {
    return {start_.file, line_of(line), start_.column + static_cast<int>(column)};
  }
  [[nodiscard]] Position here() const { return at(event_.start_mark.line, event_.start_mark.column); }
  [[nodiscard]] std::string_view scalar_text() const {
    return {reinterpret_cast<const char*>(event_.data.scalar.value), event_.data.scalar.length};
  }

  /// Keeps the error and returns false, as every reading function then does.
  bool refuse(Position where, std::string message) {
    error_ = {std::move(message), std::move(where)};
    return false;
  }

  bool advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) {
      const bool misread = event_.type == YAML_SCALAR_EVENT &&
                           event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                           has_stray_no_break_space(scalar_text());
      return !misread || refuse(here(), fmt::format("invalid YAML{}", kNoBreakSpace));
    }
    if (parser_.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    if (parser_.error == YAML_READER_ERROR) {
      const int line = line_of(std::ranges::count(text_.substr(0, parser_.problem_offset), '\n'));
      return refuse({start_.file, line}, fmt::format("not readable as UTF-8 text: {}", parser_.problem));
    }
    std::string message = fmt::format("invalid YAML: {}", parser_.problem);
    if (parser_.context != nullptr) {
      message += fmt::format(" ({} from line {})", parser_.context, line_of(parser_.context_mark.line));
    }
    message += hidden_cause(text_, parser_.problem_mark.line);
    return refuse(at(parser_.problem_mark.line, parser_.problem_mark.column), std::move(message));
  }

  bool read(Node& node, std::size_t depth) {
    if (event_.type == YAML_ALIAS_EVENT) return read_alias(node, depth);
    if (with_places_) node.place.where = node.place.content = here();
    const auto& data = event_.data;
    std::string anchor;
    if (event_.type == YAML_SCALAR_EVENT) {
      anchor = view(data.scalar.anchor);
      if (!read_scalar(node)) return false;
    } else {
      const bool is_list = event_.type == YAML_SEQUENCE_START_EVENT;
      anchor = view(is_list ? data.sequence_start.anchor : data.mapping_start.anchor);
      node.height = 1;
      if (!fits(node, depth) || !(is_list ? read_list(node, depth) : read_map(node, depth))) return false;
    }
    return remember(anchor, node);
  }

  bool fits(const Node& node, std::size_t depth) {
    return depth + node.height <= kDepthLimit ||
           refuse(here(), fmt::format("nested deeper than {} levels", kDepthLimit));
  }

  bool pay_for_copy(const Node& node) {
    if (node.weight > alias_budget_) return refuse(here(), "the aliases expand to too much data");
    alias_budget_ -= node.weight;
    return true;
  }

  bool remember(const std::string& anchor, const Node& node) {
    if (anchor.empty()) return true;
    if (!pay_for_copy(node)) return false;
    anchors_[anchor] = node;
    return true;
  }

  bool read_alias(Node& node, std::size_t depth) {
    const std::string name(view(event_.data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      return refuse(here(), "no anchor of this name ends before here (quote a string that starts with *)");
    }
    if (!fits(found->second, depth) || !pay_for_copy(found->second)) return false;
    node = found->second;
    return true;
  }

  [[nodiscard]] Result<Value> typed_scalar() const {
    const std::string_view tag = view(event_.data.scalar.tag);
    const std::string_view text = scalar_text();
    if (tag.empty() && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE) return resolve_plain_scalar(text);
    if (tag.empty() || tag == "!" || tag == YAML_STR_TAG || tag == YAML_TIMESTAMP_TAG) {
      return sharing::string(text);
    }
    if (tag == "tag:yaml.org,2002:binary") {
      const auto bytes = base64_decode(text);
      if (!bytes) return fail(bytes.error());
      return Value(*bytes);
    }
    auto value = resolve_plain_scalar(text);
    if (!value || (tag == YAML_INT_TAG && value->is_int()) || (tag == YAML_FLOAT_TAG && value->is_number()) ||
        (tag == YAML_BOOL_TAG && value->is_bool()) || (tag == YAML_NULL_TAG && value->is_null())) {
      return value;
    }
    return fail("this tag is unknown or doesn't fit its value (quote a string that starts with !)");
  }

  bool read_scalar(Node& node) {
    auto value = typed_scalar();
    if (!value) return refuse(here(), value.error().message);
    node.value = std::move(*value);
    node.weight += scalar_text().size() / kBytesPerNode;
    if (with_places_) node.place.content = content_position();
    return true;
  }

  Position content_position() {
    const std::string_view text = scalar_text();
    const yaml_mark_t& start = event_.start_mark;
    const yaml_scalar_style_t style = event_.data.scalar.style;
    if (style == YAML_LITERAL_SCALAR_STYLE) {
      // The block's indentation is what its first line with text has in the file and lacks in the value.
      const std::string_view blank = text.substr(0, text.find_first_not_of(" \n"));
      const std::size_t kept = blank.size() - (blank.rfind('\n') + 1);
      const std::size_t written = indentation(start.line + 1 + std::ranges::count(blank, '\n'));
      return at(start.line + 1, written - std::min(written, kept));
    }
    if (start.line == event_.end_mark.line && text.find('\n') >= text.size() - 1) {
      return at(start.line, start.column + (style == YAML_PLAIN_SCALAR_STYLE ? 0 : 1));
    }
    return {here().to_string() + " (text)", 1, 1};
  }

  /// The leading spaces of a line, which libyaml doesn't report. Lines are asked for in order.
  std::size_t indentation(std::size_t line) {
    skip_lines(unscanned_, line - std::min(line, std::exchange(scanned_lines_, line)));
    static constexpr std::string_view kSpaceInUtf8Or16(" \0", 2);
    return std::ranges::count(unscanned_.substr(0, unscanned_.find_first_not_of(kSpaceInUtf8Or16)), ' ');
  }

  bool read_list(Node& node, std::size_t depth) {
    std::vector<Value> items;
    while (advance()) {
      if (event_.type == YAML_SEQUENCE_END_EVENT) {
        node.value = sharing::list(items);
        return true;
      }
      Node item;
      const bool placed = with_places_ || (depth == 1 && in_items_);
      if (placed) item.place.where = here();
      if (!read(item, depth + 1)) return false;
      node.count(item);
      if (placed) node.place.children[std::to_string(items.size())] = std::move(item.place);
      items.push_back(std::move(item.value));
    }
    return false;
  }

  bool read_map(Node& node, std::size_t depth) {
    Members members;
    Node merged;
    while (advance()) {
      if (event_.type == YAML_MAPPING_END_EVENT) {
        if (!merged.value.is_undefined() && !merge(merged, members, node)) return false;
        node.value = sharing::map(members.keys, members.values);
        return true;
      }
      if (event_.type != YAML_SCALAR_EVENT) {
        return refuse(here(), "a key must be a string (quote a value that starts with { or [)");
      }
      const std::string key(scalar_text());
      const yaml_mark_t mark = event_.start_mark;
      const bool merges = key == "<<" && event_.data.scalar.plain_implicit != 0;
      const bool merges_again = merges && !merged.value.is_undefined();
      if (const auto first = merges_again ? merged.place.where.line : members.line_of(key)) {
        return refuse(here(), fmt::format("duplicate key '{}', first on line {}", key, *first));
      }
      Node child;
      const std::string_view anchor = view(event_.data.scalar.anchor);
      if (!anchor.empty() && !remember(std::string(anchor), {.value = key})) return false;
      if (depth == 0) in_items_ = key == "items";
      if (!advance() || !read(child, depth + 1)) return false;
      node.count(child);
      node.weight += key.size() / kBytesPerNode;
      if (with_places_ || merges) child.place.where = at(mark.line, mark.column);
      if (merges) {
        merged = std::move(child);
        continue;
      }
      members.add(sharing::string(key), std::move(child.value), line_of(mark.line));
      if (with_places_ || (depth == 0 && in_items_)) node.place.children[key] = std::move(child.place);
    }
    return false;
  }

  /// Adds the members that a `<<` key brings. The mapping's own win, then those of earlier sources.
  bool merge(Node& merged, Members& members, Node& node) {
    const bool several = merged.value.is_list();
    const auto sources = several ? merged.value.items() : std::span<const Value>(&merged.value, 1);
    for (std::size_t s = 0; s < sources.size(); ++s) {
      const Value& source = sources[s];
      if (!source.is_map()) return refuse(merged.place.where, "<< takes a mapping or a list of mappings");
      YamlPlace& place = several ? merged.place.children[std::to_string(s)] : merged.place;
      for (std::size_t i = 0; i < source.keys().size(); ++i) {
        const std::string key(source.keys()[i].as_string());
        if (members.line_of(key)) continue;
        members.add(source.keys()[i], source.values()[i], 0);
        if (with_places_) node.place.children[key] = std::move(place.children[key]);
      }
    }
    return true;
  }

  std::string_view text_;
  Position start_;
  bool with_places_;
  /// Within the member `items` of a document's root.
  bool in_items_ = false;
  std::size_t alias_budget_;
  std::string_view unscanned_ = text_;
  std::size_t scanned_lines_ = 0;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::unordered_map<std::string, Node> anchors_;
  Error error_;
};

Result<std::vector<YamlDocument>> parse(std::string_view text, const Position& start, bool with_places) {
  auto documents = Parser(text, start, with_places).documents();
  if (documents) return documents;
  const std::string json = as_utf8(text);
  if (!parse_json(json)) return documents;
  return Parser(without_surrogate_pairs(json), start, with_places).documents();
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
  constexpr std::string_view kMark = "\xef\xbb\xbf";
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

Result<std::vector<YamlDocument>> parse_yaml(std::string_view text, const std::string& file, bool with_places,
                                             int first_line) {
  return parse(text, {file, first_line, 1}, with_places);
}

Result<std::vector<YamlDocument>> parse_embedded_yaml(std::string_view text, const Position& content) {
  return parse(text, content, true);
}

}  // namespace tactile

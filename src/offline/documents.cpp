#include "offline/documents.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/json.hpp"
#include "offline/parallel.hpp"

namespace tactile::offline {
namespace {

constexpr std::size_t kPieceBytes = std::size_t{64} << 10;

/// Whole documents of one text.
struct Piece {
  std::size_t source;
  std::string_view text;
  int first_line = 1;
  /// Set for one JSON object.
  std::optional<YamlPlace> json_place;
};

/// Finds where the objects of a JSON stream and their `items` start, which the JSON reader doesn't tell. It
/// checks nothing. None if the text doesn't look like such a stream.
std::vector<Piece> split_json(std::size_t source, const NamedText& named) {
  const std::string_view text = without_byte_order_mark(named.text);
  std::vector<Piece> pieces;
  int depth = 0;
  int line = 1;
  std::size_t line_start = 0;
  std::size_t start = 0;
  std::string_view key;
  YamlPlace place;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const auto here = [&] { return Position{named.name, line, static_cast<int>(at - line_start) + 1}; };
    if (c == ' ' || c == '\r' || c == '\t') continue;
    if (c == '\n') {
      ++line;
      line_start = at + 1;
    } else if (depth == 0) {
      if (c != '{') return {};
      depth = 1;
      start = at;
      place = {here()};
    } else if (c == '"') {
      const std::size_t open = at;
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1 : 0;
      if (depth == 1) key = text.substr(open + 1, at - open - 1);
    } else if (c == '{' || c == '[') {
      if (depth++ != 2 || key != "items") continue;
      auto& items = place.children["items"].children;
      items.emplace(std::to_string(items.size()), YamlPlace{here()});
    } else if ((c == '}' || c == ']') && --depth == 0) {
      pieces.push_back(
          {source, text.substr(start, at + 1 - start), place.where.line, std::exchange(place, {})});
    }
  }
  if (depth != 0) pieces.clear();
  return pieces;
}

/// A line "---" starts a document wherever it stands, and nothing but a directive reaches across one.
std::vector<Piece> split_yaml(std::size_t source, std::string_view text) {
  std::vector<Piece> pieces;
  for (int line = 1; !text.empty();) {
    std::size_t end = text.find("\n---", kPieceBytes);
    while (end != std::string_view::npos && text.find_first_of(" \r\n", end + 1) != end + 4)
      end = text.find("\n---", end + 1);
    const Piece& piece =
        pieces.emplace_back(Piece{source, text.substr(0, std::min(end, text.size() - 1) + 1), line});
    text.remove_prefix(piece.text.size());
    line += static_cast<int>(std::ranges::count(piece.text, '\n'));
  }
  return pieces;
}

Result<Documents> parse(Piece& piece, const std::string& name) {
  if (piece.json_place) {
    thread_local JsonReader reader;
    if (auto value = reader.parse(piece.text); value && !reader.repeated_a_key()) {
      Documents documents(1);
      documents[0] = {*std::move(value), *std::move(piece.json_place)};
      return documents;
    }
  }
  return parse_yaml(piece.text, name, false, piece.first_line);
}

}  // namespace

std::vector<Result<Documents>> parse_documents(std::span<const NamedText> texts) {
  std::vector<Piece> pieces;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    std::vector<Piece> json = split_json(i, texts[i]);
    std::ranges::move(json.empty() ? split_yaml(i, texts[i].text) : std::move(json),
                      std::back_inserter(pieces));
  }
  std::vector<Result<Documents>> parsed(pieces.size());
  in_parallel(pieces.size(),
              [&](std::size_t i) { parsed[i] = parse(pieces[i], texts[pieces[i].source].name); });

  std::vector<Result<Documents>> results(texts.size());
  std::vector<bool> is_final(texts.size());
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const std::size_t source = pieces[i].source;
    if (is_final[source]) continue;
    if (parsed[i]) {
      std::ranges::move(*parsed[i], std::back_inserter(*results[source]));
      continue;
    }
    // The cut itself may be to blame. If so, the whole text reads well; a JSON stream never does.
    auto whole = parse_yaml(texts[source].text, texts[source].name);
    results[source] = whole || !pieces[i].json_place ? std::move(whole) : std::move(parsed[i]);
    is_final[source] = true;
  }
  return results;
}

}  // namespace tactile::offline

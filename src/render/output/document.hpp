#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/file_delta.hpp"

namespace tactile::render {

/// One output file as pieces of text in key order. Pieces start and end anywhere; what it reports is
/// chunks of whole lines. A chunk has the key of the piece that holds its last newline.
class Document {
  struct Piece {
    SharedText text;
    /// Its place in `edits_`, if it was set since the last flush.
    std::optional<std::uint32_t> edit;
  };
  using Pieces = std::map<SharedText, Piece, std::less<>>;

 public:
  /// Valid until the piece is emptied and flushed.
  using Handle = Pieces::iterator;

  /// Part of a piece.
  struct Stretch {
    std::string key;
    std::size_t begin;
    std::size_t end;
    std::string text;
  };

  Document();

  /// The piece under `key`, which must sort before "\xff". Follow with `set`.
  Handle piece(SharedText key);
  void set(Handle piece, std::string_view text);
  /// In bytes.
  [[nodiscard]] std::size_t size() const { return size_; }
  /// The chunks that differ from the last flush.
  [[nodiscard]] FileEdit flush();
  /// The parts of a line, last first, without its newline. None if there is no such line.
  [[nodiscard]] std::vector<Stretch> locate(const std::string& chunk, int offset) const;

 private:
  [[nodiscard]] std::optional<SharedText> chunk_at(Pieces::const_iterator piece, bool as_flushed) const;

  Pieces pieces_;
  /// Where the next piece is likely to go.
  Handle after_latest_;
  std::size_t size_ = 0;
  bool has_flushed_ = false;
  /// Each piece that was set, with its text as flushed.
  std::vector<std::pair<Handle, SharedText>> edits_;
};

}  // namespace tactile::render

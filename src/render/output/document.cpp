#include "render/output/document.hpp"

namespace tactile::render {
namespace {

/// An empty last piece, whose chunk is what follows the file's last newline.
constexpr std::string_view kEnd = "\xff";
constexpr std::size_t kNone = std::string::npos;

}  // namespace

Document::Document() : after_latest_(pieces_.try_emplace(kEnd).first) {}

Document::Handle Document::piece(SharedText key) {
  const auto made = pieces_.try_emplace(after_latest_, std::move(key));
  after_latest_ = std::next(made);
  return made;
}

void Document::set(Handle piece, std::string_view text) {
  Piece& target = piece->second;
  if (target.text == text) return;
  size_ += text.size() - target.text.size();
  if (!target.edit) {
    target.edit = edits_.size();
    edits_.emplace_back(piece, std::move(target.text));
  }
  target.text = text;
}

std::optional<SharedText> Document::chunk_at(Pieces::const_iterator piece, bool as_flushed) const {
  const auto shared_text_of = [&](Pieces::const_iterator at) -> const SharedText& {
    return as_flushed && at->second.edit ? edits_[*at->second.edit].second : at->second.text;
  };
  const auto text_of = [&](Pieces::const_iterator at) { return shared_text_of(at).view(); };
  const std::string_view own = text_of(piece).substr(0, text_of(piece).rfind('\n') + 1);
  if (own.empty() && piece->first != kEnd) return std::nullopt;

  auto start = piece;
  while (start != pieces_.begin()) {
    --start;
    if (text_of(start).find('\n') != kNone) break;
  }
  std::string chunk;
  for (; start != piece; ++start) chunk += text_of(start).substr(text_of(start).rfind('\n') + 1);
  if (chunk.empty() && own.empty()) return std::nullopt;
  return chunk.empty() && own.size() == text_of(piece).size() ? shared_text_of(piece)
                                                              : SharedText(chunk.append(own));
}

FileEdit Document::flush() {
  FileEdit edit;
  const bool is_first = !std::exchange(has_flushed_, true);
  const auto compare = [&](Handle piece) {
    std::optional<SharedText> now = chunk_at(piece, false);
    if (is_first ? now.has_value() : now != chunk_at(piece, true))
      edit.chunks.emplace_hint(edit.chunks.end(), piece->first, std::move(now));
  };
  for (const auto& [piece, flushed] : edits_) {
    compare(piece);
    // The piece's tail belongs to the next chunk. If that one was set too, it has its own turn.
    auto next = std::next(piece);
    while (!next->second.edit && next->first != kEnd && next->second.text.view().find('\n') == kNone) ++next;
    if (!next->second.edit) compare(next);
  }
  for (const auto& [piece, flushed] : std::exchange(edits_, {})) {
    piece->second.edit.reset();
    if (piece->second.text.empty()) pieces_.erase(piece);
  }
  after_latest_ = std::prev(pieces_.end());
  return edit;
}

std::vector<Document::Stretch> Document::locate(const std::string& chunk, int offset) const {
  auto piece = pieces_.find(chunk);
  if (piece == pieces_.end()) return {};
  const std::string_view text = piece->second.text;
  std::size_t begin = 0;
  for (int line = 0; line < offset; ++line) {
    begin = text.find('\n', begin) + 1;
    if (begin == 0) return {};
  }
  std::vector<Stretch> stretches;
  const auto add = [&](std::size_t from, std::size_t to) {
    if (from < to)
      stretches.push_back({std::string(piece->first), from, to,
                           std::string(piece->second.text.view().substr(from, to - from))});
  };
  add(begin, std::min(text.find('\n', begin), text.size()));
  while (begin == 0 && piece != pieces_.begin()) {
    begin = (--piece)->second.text.view().rfind('\n') + 1;
    add(begin, piece->second.text.size());
  }
  return stretches;
}

}  // namespace tactile::render

#include "render/fragment.hpp"

namespace tactile::render {

void append_ordinal(std::string& path, std::size_t ordinal) {
  constexpr std::size_t kLong = 0xF0;
  path += static_cast<char>(std::min(ordinal, kLong));
  for (int shift = 24; ordinal >= kLong && shift >= 0; shift -= 8)
    path += static_cast<char>(ordinal >> shift);
}

Fragment::Fragment(Root& owner, Loop* loop) : root(owner), parent(loop) { ++root.fragments; }
Fragment::~Fragment() { --root.fragments; }

void Fragment::invalidate() {
  if (is_linked()) return;
  const std::size_t depth = parent == nullptr ? 0 : parent->depth;
  if (root.queue.size() <= depth) root.queue.resize(depth + 1);
  root.queue[depth].push_back(*this);
}

std::string Fragment::path(std::size_t spare) const {
  if (parent == nullptr) {
    std::string empty;
    empty.reserve(spare);
    return empty;
  }
  std::string outer = parent->owner.path(spare + 1 + position->size());
  append_ordinal(outer, parent->ordinal);
  outer += *position;
  return outer;
}

std::vector<Origin> Fragment::subjects() const {
  std::vector<Origin> origins;
  for (const Fragment* level = this; level->parent != nullptr; level = &level->parent->owner) {
    origins.push_back(level->subject);
  }
  return origins;
}

Loop::Loop(Fragment& fragment, std::size_t index, jinja::DeferredLoop found)
    : owner(fragment),
      ordinal((2 * index) + 1),
      depth(fragment.parent == nullptr ? 1 : fragment.parent->depth + 1),
      deferred(std::move(found)) {
  collection()->subscribe(*this);
  collection()->tracker().followed(*collection());
  for (const auto& [position, item] : collection()->entries()) on_change(position, nullptr, &item);
}

const CollectionPointer& Loop::collection() const {
  return static_cast<const TrackedSequence*>(deferred.sequence.as_object())->collection();
}

bool Loop::visits(const Fragment& child) const {
  return child.entry != nullptr && child.entry->visible(deferred.loop->sees_rejected);
}

void Loop::on_change(const std::string& position, const Entry* /*before*/, const Entry* after) {
  // A fragment whose entry is gone finds that out when its turn comes.
  const auto child = children.try_emplace(children.end(), position, owner.root, this);
  child->second.position = &child->first;
  child->second.entry = after;
  child->second.invalidate();
}

}  // namespace tactile::render

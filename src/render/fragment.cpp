#include "render/fragment.hpp"

namespace tactile::render {

void append_ordinal(std::string& path, std::size_t ordinal) {
  constexpr std::size_t kLong = 0xF0;
  path += static_cast<char>(std::min(ordinal, kLong));
  for (int shift = 24; ordinal >= kLong && shift >= 0; shift -= 8)
    path += static_cast<char>(ordinal >> shift);
}

static_assert(sizeof(Fragment) <= 128);

Fragment::Fragment(Root& owner, Loop* loop) : root(owner), parent(loop) { ++root.fragments; }
Fragment::~Fragment() { --root.fragments; }

void Fragment::invalidate() {
  if (QueueLink::is_linked()) return;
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
  std::string outer = parent->owner.path(spare + 1 + position.size());
  append_ordinal(outer, parent->ordinal);
  outer += position.view();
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

Loop::~Loop() { children.clear_and_dispose(std::default_delete<Fragment>()); }

const CollectionPointer& Loop::collection() const {
  return static_cast<const TrackedSequence*>(deferred.sequence.as_object())->collection();
}

bool Loop::visits(const Fragment& child) const {
  return child.entry != nullptr && child.entry->visible(deferred.loop->sees_rejected);
}

void Loop::on_change(const SharedText& position, const Entry* /*before*/, const Entry* after) {
  decltype(children)::insert_commit_data place;
  auto [child, is_new] = children.insert_check(children.end(), position.view(), place);
  if (is_new) {
    auto* made = new Fragment(owner.root, this);
    made->position = position;
    child = children.insert_commit(*made, place);
  }
  // A fragment whose entry is gone finds that out when its turn comes.
  child->entry = after;
  child->invalidate();
}

void Loop::destroy(Fragment& child) {
  children.erase_and_dispose(children.iterator_to(child), std::default_delete<Fragment>());
}

}  // namespace tactile::render

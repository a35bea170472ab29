#include "render/tracking/sequence.hpp"

#include "render/tracking/tracker.hpp"

namespace tactile::render {

void raise_if_failed(const Entry& entry) {
  if (entry.failed) throw jinja::Failure{std::string(entry.value.as_string()), entry.subject};
}

Collection& TrackedSequence::read(Aspect aspect) const {
  collection_->tracker().read(collection_, aspect);
  if (collection_->has_failures()) {
    for (const auto& [position, entry] : collection_->entries()) {
      if (entry.visible()) raise_if_failed(entry);
    }
  }
  return *collection_;
}

Value TrackedSequence::attribute(jinja::Machine& /*machine*/, std::string_view name) const {
  return name == "key" ? key_ : Value();
}

bool TrackedSequence::identical(const Object& other) const {
  const auto* sequence = dynamic_cast<const TrackedSequence*>(&other);
  return sequence != nullptr && collection_ == sequence->collection_ &&
         tactile::identical(key_, sequence->key_);
}

Value TrackedSequence::list() const { return read(Aspect::everything).list(); }

jinja::Sequence::Items TrackedSequence::items(bool with_rejected) const {
  Items items;
  for (const auto& [position, entry] : read(Aspect::everything).entries()) {
    if (entry.visible(with_rejected) && !entry.failed) items.push_back({entry.value, entry.subject});
  }
  return items;
}

std::size_t TrackedSequence::length() const { return read(Aspect::length).visible_count(); }

bool TrackedSequence::empty() const { return read(Aspect::emptiness).visible_count() == 0; }

Value TrackedSequence::first() const {
  const Entry* entry = read(Aspect::first).first_visible();
  return entry == nullptr ? Value() : entry->value;
}

Value TrackedSequence::refine(jinja::Refinement refinement) const {
  const jinja::Site site = refinement.site;
  const bool copies = refinement.filter->tracking == jinja::Filter::Tracking::copy;
  if (filters_ == jinja::kMaxNesting) jinja::raise("a sequence has more than {} filters", jinja::kMaxNesting);
  return Value::make<TrackedSequence>(
      copies ? collection_ : derive_view(collection_, std::move(refinement), runner_), runner_, Value(), site,
      filters_ + (copies ? 0 : 1));
}

}  // namespace tactile::render

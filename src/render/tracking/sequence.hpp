#pragma once

#include "jinja/dynamic.hpp"
#include "render/tracking/views.hpp"

namespace tactile::render {

/// A collection as templates see it. Each look at it is recorded.
class TrackedSequence final : public jinja::Sequence {
 public:
  /// With a `key`, it is a table's group.
  TrackedSequence(CollectionPointer collection, FilterRunner& runner, Value key = {},
                  std::optional<jinja::Site> maker = {}, std::uint32_t filters = 0)
      : collection_(std::move(collection)),
        runner_(runner),
        key_(std::move(key)),
        maker_(maker),
        filters_(filters) {}

  [[nodiscard]] const CollectionPointer& collection() const { return collection_; }

  [[nodiscard]] Value attribute(jinja::Machine& machine, std::string_view name) const override;
  [[nodiscard]] bool identical(const Object& other) const override;
  [[nodiscard]] Value list() const override;
  [[nodiscard]] Items items(bool with_rejected) const override;
  [[nodiscard]] std::size_t length() const override;
  [[nodiscard]] bool empty() const override;
  [[nodiscard]] Value first() const override;
  [[nodiscard]] Value refine(jinja::Refinement refinement) const override;
  [[nodiscard]] std::optional<jinja::Site> maker() const override { return maker_; }

 private:
  Collection& read(Aspect aspect) const;

  CollectionPointer collection_;
  FilterRunner& runner_;
  Value key_;
  std::optional<jinja::Site> maker_;
  /// A change passes through each of them in turn, on the stack.
  std::uint32_t filters_;
};

/// Throws the failure that a filter had on this entry, if it had one.
void raise_if_failed(const Entry& entry);

}  // namespace tactile::render

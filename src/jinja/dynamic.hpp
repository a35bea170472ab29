#pragma once

#include <functional>
#include <optional>
#include <string_view>
#include <vector>

#include "core/value.hpp"
#include "jinja/arguments.hpp"

namespace tactile::jinja {

class Machine;
class Sequence;
struct Filter;

/// A value with behaviour. Every Object that a template meets is one of these.
class Dynamic : public Object {
 public:
  [[nodiscard]] virtual std::string_view type_name() const = 0;
  [[nodiscard]] virtual Value attribute(Machine& /*machine*/, std::string_view /*name*/) const { return {}; }
  virtual Value call(Machine& machine, const Arguments& arguments) const;
  /// By default, calls the attribute.
  virtual Value call_method(Machine& machine, std::string_view name, const Arguments& arguments) const;
  [[nodiscard]] virtual const Sequence* as_sequence() const { return nullptr; }
  /// The values that it holds and that a template could edit, or whose edits would show through it.
  [[nodiscard]] virtual std::vector<Value> holdings() const { return {}; }
};

/// A filter that a tracked sequence applies to each of its items by itself.
struct Refinement {
  const Filter* filter;
  Arguments arguments;
  Site site;
};

/// A list that changes between renders. Each way to look at it is a dependency of its own.
class Sequence : public Dynamic {
 public:
  struct Item {
    Value value;
    /// The object that an iteration over this item is about.
    Origin subject;
  };
  using Items = boost::container::small_vector<Item, 4>;

  [[nodiscard]] std::string_view type_name() const override { return "sequence"; }
  [[nodiscard]] const Sequence* as_sequence() const final { return this; }

  [[nodiscard]] virtual Value list() const = 0;
  [[nodiscard]] virtual Items items(bool with_rejected) const = 0;
  [[nodiscard]] virtual std::size_t length() const = 0;
  [[nodiscard]] virtual bool empty() const = 0;
  [[nodiscard]] virtual Value first() const = 0;
  [[nodiscard]] virtual Value refine(Refinement refinement) const = 0;
  /// The site of the filter that made this sequence, if one did.
  [[nodiscard]] virtual std::optional<Site> maker() const = 0;
};

class Function final : public Dynamic {
 public:
  using Body = std::function<Value(Machine&, const Arguments&)>;
  explicit Function(Body body) : body_(std::move(body)) {}
  [[nodiscard]] std::string_view type_name() const override { return "function"; }
  Value call(Machine& machine, const Arguments& arguments) const override {
    return body_(machine, arguments);
  }

 private:
  Body body_;
};

/// What `namespace()` makes.
class Namespace final : public Dynamic {
 public:
  explicit Namespace(Value initial) : members(std::move(initial)) {}
  [[nodiscard]] std::string_view type_name() const override { return "namespace"; }
  [[nodiscard]] Value attribute(Machine& /*machine*/, std::string_view name) const override {
    return members[name];
  }
  [[nodiscard]] bool identical(const Object& other) const override;
  [[nodiscard]] std::vector<Value> holdings() const override { return {members}; }

  const Value members;
};

struct Filter {
  /// What the filter does with a tracked sequence.
  enum class Tracking : std::uint8_t {
    /// Gets it as a list, and so depends on all of it.
    whole,
    /// Gets it as it is.
    untouched,
    /// Copies the list, so it stays tracked until the template edits the copy.
    copy,
    /// Maps each item to one item or none, so it stays tracked.
    per_item,
    /// Reorders the items, so it stays tracked.
    sort,
  };

  std::string_view name;
  Value (*apply)(Machine& machine, const Value& input, const Arguments& arguments);
  Tracking tracking = Tracking::whole;
};

inline const Dynamic* as_dynamic(const Value& value) {
  return static_cast<const Dynamic*>(value.as_object());
}

inline const Sequence* as_sequence(const Value& value) {
  const Dynamic* dynamic = as_dynamic(value);
  return dynamic == nullptr ? nullptr : dynamic->as_sequence();
}

inline std::string_view type_name(const Value& value) {
  const Dynamic* dynamic = as_dynamic(value);
  return dynamic == nullptr ? value.kind_name() : dynamic->type_name();
}

}  // namespace tactile::jinja

#pragma once

#include <chrono>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/yaml.hpp"

namespace tactile::config {

/// A node of a YAML document that is being decoded. Whatever is wrong with it is added to a list of
/// errors, and reading goes on with an empty result, so that one pass finds every mistake.
class Field {
 public:
  struct Member {
    std::string_view name;
    std::function<void(const Field&)> read;
  };

  /// Refers to both arguments.
  Field(const YamlDocument& document, Errors& errors) : Field(document.value, document.place, errors) {}

  [[nodiscard]] const Value& value() const { return *value_; }
  [[nodiscard]] const YamlPlace& place() const { return *place_; }
  /// Its key in its parent.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// Such as "watchedResources.teams.indexBy[1]".
  [[nodiscard]] const std::string& path() const { return path_; }
  /// Whether it is there and not null.
  [[nodiscard]] bool given() const { return !value_->is_undefined() && !value_->is_null(); }
  /// A missing member has its parent's place.
  [[nodiscard]] Field operator[](std::string_view key) const;

  void report(std::string_view problem) const;
  /// Whether it is of `kind`; if not, reports that.
  [[nodiscard]] bool expect(Value::Kind kind) const;

  /// Reads a mapping with fixed keys. Null members are skipped, and unknown ones are errors.
  void read_members(std::initializer_list<Member> members) const;
  /// The members of a mapping with free keys.
  [[nodiscard]] std::vector<Field> entries() const;
  [[nodiscard]] std::vector<Field> items() const;

  [[nodiscard]] std::string string() const;
  [[nodiscard]] int port() const;
  /// As Go writes it: "500ms", "1m30s".
  [[nodiscard]] std::chrono::milliseconds duration() const;
  /// Empty if it is none of `choices`. `noun` says what they are.
  [[nodiscard]] std::string_view one_of(std::string_view noun,
                                        const std::vector<std::string_view>& choices) const;

  /// A string as `parse` reads it, which returns a Result.
  template <typename Parse>
  auto parsed(Parse parse) const {
    auto result = parse(value_->as_string());
    if (expect(Value::Kind::string) && !result) report(result.error().message);
    return std::move(result).value_or(typename decltype(result)::value_type());
  }

 private:
  Field(const Value& value, const YamlPlace& place, Errors& errors)
      : value_(&value), place_(&place), errors_(&errors) {}
  [[nodiscard]] Field child(const Value& value, std::string_view name, std::string path) const;

  const Value* value_;
  const YamlPlace* place_;
  Errors* errors_;
  std::string name_;
  std::string path_;
};

/// The reader of a member that `read_members` should accept, and that is read elsewhere or not at all.
inline void ignore(const Field& /*field*/) {}

}  // namespace tactile::config

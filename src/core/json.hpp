#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile {

/// Parses JSON documents of up to 256 levels, one after another, reusing its buffers. Maps of the
/// same shape share their keys across documents. One thread at a time.
class JsonReader {
 public:
  JsonReader();
  ~JsonReader();
  Result<Value> parse(std::string_view text);
  /// Whether the last document had a key twice in one object. The later value stays.
  [[nodiscard]] bool repeated_a_key() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Result<Value> parse_json(std::string_view text);

/// Compact JSON, always valid. Undefined members are left out, bytes that aren't UTF-8 become U+FFFD,
/// and what JSON can't hold (infinity, a macro, a cycle) becomes null.
std::string to_json(const Value& value);

}  // namespace tactile

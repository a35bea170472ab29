#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "core/result.hpp"
#include "core/value.hpp"

namespace tactile {

/// Parses JSON documents, one after another. Maps of the same shape share their keys across all
/// the documents of one reader, so keep it for a stream of similar objects. One thread at a time.
class JsonReader {
 public:
  JsonReader();
  ~JsonReader();
  Result<Value> parse(std::string_view text);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

Result<Value> parse_json(std::string_view text);

/// Compact JSON. Undefined members are left out.
std::string to_json(const Value& value);

}  // namespace tactile

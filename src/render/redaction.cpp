#include "render/redaction.hpp"

#include "core/encoding.hpp"

namespace tactile::render {
namespace {

constexpr std::string_view kMask = "<secret>";
constexpr std::string_view kQuotes = "'\"`";
/// A shorter value is masked only in quotes, since it may be part of any word.
constexpr std::size_t kShortestBareValue = 6;

void mask(std::string& message, const std::string& value) {
  for (std::size_t at = 0; value.size() >= kShortestBareValue && at < message.size(); at += kMask.size()) {
    at = message.find(value, at);
    if (at == std::string::npos) break;
    message.replace(at, value.size(), kMask);
  }
  // HAProxy and the filters quote the word that they refuse, which may be just a part of the value.
  for (std::size_t open = message.find_first_of(kQuotes); open != std::string::npos;
       open = message.find_first_of(kQuotes, open + 1)) {
    const std::size_t close = message.find(message[open], open + 1);
    if (close == std::string::npos || close == open + 1) continue;
    const std::size_t size = close - open - 1;
    if (value.find(std::string_view(message).substr(open + 1, size)) != std::string::npos) {
      message.replace(open + 1, size, kMask);
    }
  }
}

}  // namespace

Error redacted(const Problem& problem, const Inputs& inputs) {
  Error error = problem.error;
  for (const Origin suspect : problem.suspects) {
    const Value& object = inputs.object(suspect);
    if (object["kind"] != "Secret") continue;
    for (const Value& encoded : object["data"].values()) {
      mask(error.message, std::string(encoded.as_string()));
      mask(error.message, base64_decode(encoded.as_string()).value_or(""));
    }
  }
  return error;
}

}  // namespace tactile::render

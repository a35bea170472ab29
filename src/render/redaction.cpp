#include "render/redaction.hpp"

#include <algorithm>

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

/// As stored, and decoded. None unless it is a Secret.
std::vector<std::string> secret_values(const Value& object) {
  std::vector<std::string> values;
  if (object["kind"] != "Secret") return values;
  for (const Value& encoded : object["data"].values()) {
    values.emplace_back(encoded.as_string());
    values.push_back(base64_decode(encoded.as_string()).value_or(""));
  }
  return values;
}

}  // namespace

std::string without_secrets(const Value& text, const Inputs& inputs) {
  std::string result(text.as_string());
  std::vector<OutsideSpan> spans(text.outside_spans().begin(), text.outside_spans().end());
  if (text.origin() != kAuthor) spans = {{0, static_cast<std::uint32_t>(result.size()), text.origin()}};
  for (auto span = spans.rbegin(); span != spans.rend(); ++span) {
    const Value& object = inputs.object(span->origin);
    const std::string part = result.substr(span->begin, span->end - span->begin);
    if (part.empty() || object["metadata"]["name"] == part || object["metadata"]["namespace"] == part)
      continue;
    const auto overlaps = [&](const std::string& value) {
      return value.find(part) != std::string::npos ||
             (!value.empty() && part.find(value) != std::string::npos);
    };
    if (std::ranges::any_of(secret_values(object), overlaps)) result.replace(span->begin, part.size(), kMask);
  }
  return result;
}

Error redacted(const Problem& problem, const Inputs& inputs) {
  Error error = problem.error;
  const auto mask_all_of = [&](const Value& object) {
    for (const std::string& value : secret_values(object)) mask(error.message, value);
  };
  for (const Origin suspect : problem.suspects) mask_all_of(inputs.object(suspect));
  // `safe` hides where a text came from, so what the fragments have read counts too.
  for (const Fragment* fragment : problem.fragments) {
    for (; fragment != nullptr; fragment = fragment->parent == nullptr ? nullptr : &fragment->parent->owner) {
      for (const Dependency& read : fragment->reads) {
        if (read.aspect == Aspect::everything) {
          for (const auto& [position, entry] : read.on->entries()) mask_all_of(entry.value);
        } else if (const Entry* entry = read.on->first_visible()) {
          mask_all_of(entry->value);
        }
      }
    }
  }
  return error;
}

}  // namespace tactile::render
